"""The one exception for expected failures."""


class RecorderError(Exception):
    """An expected failure. Its message gives the cause and the next step."""
