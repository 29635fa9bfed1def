"""Where work runs. Stages hand over a function and its tasks, and get the results back in order."""
