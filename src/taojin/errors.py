"""The one exception that users are meant to read."""


class TaojinError(Exception):
    """Something the user can put right. The message says what, in a line or two, and needs no traceback."""
