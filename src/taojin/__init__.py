"""taojin (淘金) cleans text corpora for training language models, Chinese first."""
