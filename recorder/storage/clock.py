"""The local time, asked for in one place."""

import datetime
import os

from recorder.errors import RecorderError
from recorder.language.messages import tr


def now() -> datetime.datetime:
    """RECORDER_TODAY stands in for the date, so that ages can be tested."""
    moment = datetime.datetime.now()
    if not (day := os.environ.get("RECORDER_TODAY")):
        return moment
    try:
        return datetime.datetime.combine(datetime.date.fromisoformat(day), moment.time())
    except ValueError:
        raise RecorderError(
            tr("{}: {} is not a date. Write it like 2026-03-02.", "RECORDER_TODAY", repr(day))
        ) from None
