"""Expected failures."""


class RecorderError(Exception):
    """An expected failure. Its message gives the cause and the next step."""


class UsageError(RecorderError):
    """A command was called wrongly."""
