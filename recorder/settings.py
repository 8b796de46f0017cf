"""The settings and their validation. `storage.locate` finds the file that holds them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from recorder.errors import RecorderError
from recorder.language import LANGUAGES
from recorder.language.messages import tr

CUE_KINDS = ("pinned", "decision", "todo", "doing", "done", "risk", "assumption", "hedge")
THRESHOLDS = {
    "pinned": 0.7,
    "decision": 0.68,
    "todo": 0.55,
    "doing": 0.55,
    "done": 0.68,
    "risk": 0.55,
    "assumption": 0.55,
}


@dataclass(frozen=True)
class Settings:
    file: str = "progress.md"
    language: str = ""
    archive_threshold: int = 100
    archive_keep: int = 50
    stale_days: int = 30
    # The half-life of importance; 0 turns decay off.
    decay_days: int = 0
    delta: str = "delta.txt"
    hook_record: bool = True
    hook_commits: bool = False
    hook_archive: bool = True
    hook_check: bool = True
    capture: bool = True
    # Each write goes into a file of its own in progress.d/.
    pending: bool = False
    # The confidence that prose needs to become an entry. In a conversation, half of it may still make a doubt.
    thresholds: tuple[tuple[str, float], ...] = ()
    # (kind, phrase) pairs
    add_cues: tuple[tuple[str, str], ...] = ()
    remove_cues: tuple[str, ...] = ()

    def threshold(self, kind: str) -> float:
        return (THRESHOLDS | dict(self.thresholds)).get(kind, 0.5)


def read_settings(table: Mapping[str, Any], source: str) -> Settings:
    """Check a parsed TOML table. `source` names its file in messages."""
    defaults = {field.name: field.default for field in fields(Settings)}
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key in ("agent", "model", "endpoint", "api_key"):
            raise RecorderError(
                tr("{}: {} cannot be set by a project. Remove it, and see `recorder record --help`.", source, key)
            )
        require_known(key, defaults, source)
        if key == "add_cues":
            values[key] = _added_cues(value, source)
        elif key == "thresholds":
            values[key] = _thresholds(value, source)
        elif key == "remove_cues":
            values[key] = _phrases(key, value, source)
        else:
            values[key] = _plain(key, value, defaults[key], source)
    if values.get("language", "") not in ("", *LANGUAGES):
        raise RecorderError(
            tr("{}: language must be one of {}, not {}.", source, ", ".join(LANGUAGES), repr(values["language"]))
        )
    return Settings(**values)


def require_known(key: str, known: Iterable[str], source: str) -> None:
    if key not in known:
        from difflib import get_close_matches

        nearest = get_close_matches(key, list(known), n=1, cutoff=0)[0]
        raise RecorderError(tr("{}: unknown setting {}. Did you mean {}?", source, repr(key), repr(nearest)))


def _plain(key: str, value: object, default: object, source: str) -> object:
    if type(value) is not type(default) or (isinstance(value, int) and value < 0):
        wanted = {bool: tr("true or false"), int: tr("a whole number, 0 or more"), str: tr("text in quotes")}[
            type(default)
        ]
        raise RecorderError(tr("{}: {} must be {}, not {}.", source, key, wanted, repr(value)))
    if isinstance(value, str) and (not value.isprintable() or len(value) > 1000 or not (value or key == "language")):
        raise RecorderError(tr("{}: {} must be a short line of printable text, not {}.", source, key, repr(value[:40])))
    return value


def _phrases(key: str, value: object, source: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(phrase, str) and phrase.strip() for phrase in value):
        raise RecorderError(tr('{}: {} must be a list of phrases, such as ["on the hook for"].', source, key))
    return tuple(value)


def _thresholds(table: object, source: str) -> tuple[tuple[str, float], ...]:
    if not isinstance(table, dict) or not all(
        type(value) in (int, float) and 0 <= value <= 1 for value in table.values()
    ):
        raise RecorderError(tr("{}: thresholds must be numbers from 0 to 1, such as thresholds.pinned = 0.8.", source))
    for kind in table:
        require_known(kind, THRESHOLDS, source)
    return tuple(table.items())


def _added_cues(table: object, source: str) -> tuple[tuple[str, str], ...]:
    if not isinstance(table, dict):
        raise RecorderError(tr('{}: add_cues must be a table, such as add_cues.todo = ["on the hook for"].', source))
    for kind in table:
        require_known(kind, CUE_KINDS, source)
    return tuple((kind, phrase) for kind in table for phrase in _phrases(f"add_cues.{kind}", table[kind], source))
