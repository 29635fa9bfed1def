"""Find spam and abuse: weighted terms and a linear classifier, scored together a window at a time."""
