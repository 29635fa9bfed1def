"""The researcher's questions. Each gives an `Answer`, which prints, shows in a notebook, and turns into JSON."""
