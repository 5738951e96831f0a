"""The two exceptions that front ends expect."""


class UserError(ValueError):
    """Something that the user can put right. The message is one line and names the cause."""


class Cancelled(Exception):
    """The user stopped the work."""
