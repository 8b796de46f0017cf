"""The local time, asked for in one place."""

import datetime


def now() -> datetime.datetime:
    return datetime.datetime.now()
