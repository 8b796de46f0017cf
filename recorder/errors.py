"""Expected failures."""


class RecorderError(Exception):
    """An expected failure. Its message gives the cause and the next step."""


class UsageError(RecorderError):
    """A command was called wrongly."""


def cause_of(error: OSError) -> str:
    return error.strerror or str(error) or type(error).__name__
