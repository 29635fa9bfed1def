"""Read finished versions and show what happened: summaries, metrics, figures, examples and the report."""
