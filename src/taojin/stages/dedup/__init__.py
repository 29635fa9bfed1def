"""Drop exact copies, near copies and paraphrases, and cut repeated passages from what stays."""
