"""Language identification: a script histogram, then fastText where the script does not decide.

Import from `detector`, `codes` and `model`. Nothing is imported here, so that `codes` and `model` need no numba.
"""
