"""The one kind of error that is shown to a user as a message and not as a traceback."""


class UserError(Exception):
    """Bad input or wrong use. The message names the cause and what to try."""
