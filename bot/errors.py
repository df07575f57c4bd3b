"""The error that operators read."""


class SetupError(Exception):
    """Something that the operator must put right. Shown as it is, with no traceback."""
