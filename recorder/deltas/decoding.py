"""Telling which encoding a delta was saved in."""

import codecs
import re

from recorder.errors import RecorderError
from recorder.language import fold, lists
from recorder.text.cleaning import CHINESE
from recorder.text.regex import regex

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY = ("gb18030", "cp950", "cp1252", "utf-16-le", "utf-16-be")
_CONTROL = regex("[\x00-\x06\x0e-\x19\x1c-\x1f]")
_SAMPLE = 20_000


def decode(raw: bytes, name: str, encoding: str | None = None) -> str:
    encoding = encoding or next((codec for mark, codec in _MARKS if raw.startswith(mark)), None)
    if encoding:
        try:
            text = raw.decode(encoding)
        except LookupError:
            raise RecorderError(f"{encoding!r} is not an encoding. Try utf-8, gb18030, big5 or cp1252.") from None
        except UnicodeError:
            raise RecorderError(f"{name} is not valid {encoding}. Name its encoding with --encoding.") from None
    else:
        text = _guess(raw, name)
    if _is_binary(text):
        raise _not_text(name)
    return text.removeprefix("\ufeff")


def _not_text(name: str) -> RecorderError:
    return RecorderError(f"{name} is binary or not in a known encoding. Save it as UTF-8 text, or use --encoding.")


def _is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return "\0" in sample or len(_CONTROL.findall(sample)) > max(3, len(sample) // 20)


def _attempt(raw: bytes, encoding: str) -> str | None:
    try:
        text = raw.decode(encoding)
    except UnicodeError:
        return None
    return None if _is_binary(text) else text


def _guess(raw: bytes, name: str) -> str:
    if (text := _attempt(raw, "utf-8")) is not None:
        return text
    damaged = raw[:_SAMPLE].decode("utf-8", "replace")
    if len(CHINESE.findall(damaged)) > 4 * damaged.count("\ufffd") > 0:
        raise RecorderError(f"{name} looks like UTF-8 with damaged bytes. Save it again, or use --encoding.")
    readings = {encoding: text for encoding in _LEGACY if (text := _attempt(raw, encoding)) is not None}
    scores = {encoding: _plausibility(text[:_SAMPLE], encoding) for encoding, text in readings.items()}
    best = max(scores.values(), default=0)
    if best < 0.6:
        raise _not_text(name)
    likely = [encoding for encoding, score in scores.items() if score > best - 0.1]
    if len({readings[encoding] for encoding in likely}) > 1:
        options = " or ".join(f"--encoding {encoding}" for encoding in likely)
        raise RecorderError(f"The encoding of {name} is ambiguous. Say which it is: {options}.")
    return readings[likely[0]]


def _plausibility(text: str, encoding: str) -> float:
    """The share of the non-ASCII characters that people would write where they stand."""
    if encoding == "cp1252":
        runs = re.findall(r"[^\x00-\x7f]+", text)
        return sum(len(run) for run in runs if _is_western(run)) / max(1, sum(map(len, runs)))
    everyday = set("，。：；！？、（）“”‘’「」—…").union(*map("".join, lists("words").values()))
    odd = list(re.finditer(r"[\s\S]" if "utf" in encoding else r"[^\x00-\x7f]", text))
    total = 0.0
    for match in odd:
        # A Western letter and the ASCII letter after it can pass for one Chinese character inside a word.
        around = text[match.start() - 1 : match.start()] + text[match.end() : match.end() + 1]
        in_a_word = around.isascii() and any(map(str.isalpha, around)) and CHINESE.match(match[0])
        known = match[0].isascii() or match[0] in everyday or fold(match[0]) in everyday
        total += 0.3 if in_a_word else 1 if known else 0.65 * _is_common(match[0])
    # Almost any bytes read as some Chinese in UTF-16, so that reading has to be convincing.
    return (total / max(1, len(odd))) ** (3 if "utf" in encoding else 1)


def _is_western(run: str) -> bool:
    return len(run) <= 3 and bool(
        re.fullmatch("[‘’“”–—…•€£°©®™«»§±×·\xa0½¿¡µ]*(?:[À-ÖØ-Þ]?[ß-öø-ÿœš]*)[‘’“”…»\xa0]*", run)
    )


def _is_common(character: str) -> bool:
    simplified, traditional = character.encode("gb2312", "ignore"), character.encode("big5", "ignore")
    return b"\xb0" <= simplified < b"\xd8" or b"\xa4" <= traditional < b"\xc7"
