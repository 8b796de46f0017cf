"""Tidying a statement's text, and keeping it within the length of an entry."""

from itertools import accumulate

from recorder.kinds import Kind
from recorder.language.lexicon import Lexicon
from recorder.language.patterns import patterns
from recorder.model import LONGEST_TEXT
from recorder.text.cleaning import one_line
from recorder.text.regex import regex

_DECORATION = regex(r"\[Image #\d+\]|^(?:(?![🚫🛑🙅👎🚧])[\U0001f300-\U0001faff⚠❗✨⭐]\ufe0f? ?)+")
# Only marks that come in pairs are emphasis: **kwargs, 2**10, __init__ and a lone <b> are words.
_CODE_OR_BOLD = regex(
    r"(`[^`]*`)|<(u|b|strong|em|mark)>(.{1,500}?)</\2>"
    r"|(?<![/*])(?!(?<=[A-Za-z\d)])\*\*[A-Za-z\d(])\*\*(?![/*\s])"
    r"((?:`[^`]*`|[^*`]|\*(?!\*)){1,500}?)(?<![/,(])(?<![^:：] )\*\*"
    r"|(?<![\w*])\*(\w{1,20}:)\*(?= )|(?<!\w)__([^\W_][^_]*[ :：][^_]*)__(?!\w)"
)
# In "git add ." and "cd ../.." the dots are a path, and end no sentence.
_PATH_DOTS = regex(r"(?:(?<=[A-Za-z\d] )\.\.?|(?<=/)\.\.\.?)(?![^\s,，。;；])")
_FINAL_MARK = regex(r"(?<=[\w)）\]`\"'”’」%])[.。,，;；]$")
_SENTENCE_END = regex(r"[.!?;] |[。！？；]")


def plain(text: str) -> str:
    """Without emphasis, so that bold and plain text sort alike."""
    return one_line(_DECORATION.sub("", _CODE_OR_BOLD.sub(lambda match: match[match.lastindex or 0], text)))


def tidy(text: str, exact: bool = False) -> str:
    """Without the punctuation around it. `exact` words lose only the mark that ends their sentence."""
    if exact:
        return _FINAL_MARK.sub("", text.strip())
    trailing = " .。,，;；:：!！～、" + ("" if text.count("~~") > 1 else "~")
    end = len(text.rstrip().rstrip(trailing))
    return text[: end_of_words(text, end)].lstrip().lstrip(",，;；:：、 ") or text.strip()


def end_of_words(text: str, end: int) -> int:
    dots = _PATH_DOTS.match(text, end + text.startswith(" ", end))
    return dots.end() if dots else end


def capitalised(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def in_pieces(text: str) -> list[str]:
    """Cut at sentence ends where there are any, else at spaces, else anywhere. Nothing is left out."""
    pieces = []
    start = 0
    while len(text) - start > LONGEST_TEXT:
        window = text[start : start + LONGEST_TEXT]
        ends = [match.end() for match in _SENTENCE_END.finditer(window)]
        cut = ends[-1] if ends else window.rfind(" ") + 1 or window.rfind("，") + 1 or LONGEST_TEXT
        pieces.append(window[:cut].strip())
        start += cut
    return [piece for piece in (*pieces, text[start:].strip()) if piece]


def within_limit(text: str, details: list[str]) -> tuple[tuple[str, ...], list[str]]:
    """The details that fit in one entry with the text, and the rest."""
    lengths = accumulate((len(detail) + 5 for detail in details), initial=len(text))
    count = max(0, sum(length <= LONGEST_TEXT + 200 for length in lengths) - 1)
    return tuple(details[:count]), [piece for detail in details[count:] for piece in in_pieces(detail)]


def without_hedge(text: str, lexicon: Lexicon, kind: Kind) -> str:
    """A confirmed statement, without the words that made it doubtful."""
    tokens = lexicon.tokens(text)
    cues = ("offers_work", "softener", "opener") if kind is Kind.TODO else ("offers_work", "softener")
    while hit := next(filter(None, map(patterns("cues", tokens).find(tokens).get, cues)), None):
        cut = tokens[hit.start].start, tokens[hit.end].start if hit.end < len(tokens) else len(text)
        shorter = tidy(text[: cut[0]] + text[cut[1] :])
        if not shorter or shorter == text:
            break
        text, tokens = shorter, lexicon.tokens(shorter)
    return capitalised(text.rstrip("?？")) or text
