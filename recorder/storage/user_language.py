"""The language to speak: the record's, else that of the settings, else the locale's."""

import locale
import os
from contextlib import suppress
from pathlib import Path

from recorder.document.progress import Progress
from recorder.errors import RecorderError
from recorder.language.messages import speak
from recorder.settings import Settings
from recorder.storage.locate import locate

_FIRST_LINES = 200


def language_of_record(path: Path, settings: Settings) -> str:
    text = ""
    with suppress(OSError):
        text = path.read_bytes().decode(errors="replace")
        # The headings and the first entries decide, and a large record takes long to read.
        lines = text.split("\n")
        text = "\n".join(
            lines[:_FIRST_LINES] + [line for line in lines[_FIRST_LINES:] if line.startswith(("#", "<!--"))]
        )
    return Progress(text, settings.language or locale_language()).language


def language_here() -> str:
    """For what is said before a record is opened, or because none can be."""
    speak(locale_language)
    path, settings = Path(Settings.file), Settings()
    with suppress(RecorderError, OSError):
        location = locate(Path.cwd())
        path, settings = location.progress, location.settings
    language = language_of_record(path, settings)
    speak(lambda: language)
    return language


def locale_language() -> str:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if not name:
        name = locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"
