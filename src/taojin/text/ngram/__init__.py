"""An n-gram language model over characters or tokens: train it, score with it, save it."""
