"""Regular expressions that compile at first use. One with a range of Chinese characters takes milliseconds."""

import re
from collections.abc import Callable
from typing import AnyStr, cast


class _Lazy:
    def __init__(self, source: str | bytes | Callable[[], str | bytes], flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self._source() if callable(self._source) else self._source, self._flags), name)
        setattr(self, name, value)
        return value


def regex(pattern: AnyStr | Callable[[], AnyStr], flags: int = 0) -> re.Pattern[AnyStr]:
    return cast("re.Pattern[AnyStr]", _Lazy(pattern, flags))
