"""The stages. Each has a folder with its parameters in `params.py` and its entry point in `stage.py`."""
