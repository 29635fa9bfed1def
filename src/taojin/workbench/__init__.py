"""The DVC workbench: its notebook runner, MLflow tracking and `init`."""
