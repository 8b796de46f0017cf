"""Credentials that only the words around them give away. The name, the link and the value are judged separately."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from itertools import pairwise

from recorder.language import fold, lists, meanings
from recorder.language.passphrases import any_of, codes_in, new_passwords_in, phrases_in
from recorder.text.markdown import TABLE_RULE
from recorder.text.regex import regex

Extent = tuple[int, int]


class Link(IntEnum):
    """How firmly a value is tied to a name."""

    NEAR = 0
    BESIDE = 1
    SAYS = 2
    COLON = 3
    EQUALS = 4


class Value(IntEnum):
    HARMLESS = 0
    WORD = 1
    DIGITS = 2
    # Letters with a digit or a symbol; with several; with capitals too; and what no person would make up.
    MIXED = 3
    CHOSEN = 4
    STRONG = 5
    RANDOM = 6


# For each kind of name under [secrets], the loosest link at which a value of this kind, or a likelier, is a secret.
_ENOUGH = {
    "password": {Value.CHOSEN: Link.NEAR, Value.DIGITS: Link.BESIDE, Value.WORD: Link.SAYS},
    "key": {Value.STRONG: Link.NEAR, Value.CHOSEN: Link.BESIDE, Value.MIXED: Link.SAYS, Value.WORD: Link.EQUALS},
    "pin": {Value.DIGITS: Link.SAYS, Value.CHOSEN: Link.BESIDE},
    "any_key": {Value.STRONG: Link.NEAR},
    "account": {Value.STRONG: Link.NEAR},
}
_REACH = 80
_ENDS = r"""\s"'`“”「」『』【】，。；、：（）,;|<>\u3400-\u9fff"""
_CANDIDATE = regex(
    rf"""(?<=["'`“「])(?! )[^"'`”」\n]{{3,200}}(?=["'`”」])|[^{_ENDS}()=:](?:&amp;|[^{_ENDS}]){{2,300}}"""
)
_NO_VALUE = regex(
    # Placeholders and references; links, paths and calls; measures, dates, versions and addresses; our own handles.
    r"[$<{%*\[]|\.\.|…|x{3,}$|your[-_ ]|(?:true|false|null|none|nil|string|str)$|(?:os|process)\.env"
    r"|\w+://|[~.]?[/\\]|[a-z]:\\|[\w.-]+(?:[/\\][\w.-]+)*\.[a-z]{1,4}(?::\d+)?$|[a-z-]+(?:/[a-z\d-]+)+$"
    r"|[\w.]+[(\[]|--?[a-z]|\w+(?::[\w{}]+){2,}$"
    r"|[\d.]+[a-z]{0,2}-[a-z]+$|\d{4}-\d\d-\d\d|v?\d+(?:[.~-]\d+)+$|[\w.+-]+@[\w-]+\.[a-z.]+$"
    r"|[~^<>=!@]*v?\d+\.[\dx*]+(?:\.[\dx*]+)?(?:[-+~<>=|.^][\w.*<>=|^~-]*)?$"
    r"|[pdtran]-[0-9a-f]{5,7}\]?$|[0-9a-f]{8}/\d+$|#\d+",
    re.IGNORECASE,
)
# Tickets, standards and constants; names in code; and short commit hashes.
_NAME = regex(
    r"[A-Z]+\d{0,2}(?:[-_][A-Z\d]+)+$|[A-Z]{2,8}\d{0,5}$"
    r"|[a-z]+(?:[_.][a-zA-Z]+)+$|[a-z]+(?:[-_][a-z]+)+(?:[-_]v?\d+)?$"
)
_HASH = regex(r"[0-9a-f]{7,12}$")
_PAIR = regex(r"[\w.@-]{2,40}(?: ?/ ?|:)(?=[^\s/])", re.ASCII)
_FLAG = regex(
    r"""\b(?:(?:curl|wget)\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:]{1,60}:"""
    r"|(?:mysql\w*|mariadb)\b[^\n]{0,200}? -p|redis-cli\b[^\n]{0,200}? -a "
    r"|(?:sqlcmd|ldap\w+)\b[^\n]{0,200}? -[Pw] "
    r"|(?:sshpass|(?:docker|podman|helm|az)[a-z ]{1,12}login|mongo\w*)\b[^\n]{0,200}? -p ?"
    r""")["']?([^\s"'`]{3,200})"""
)


_COOKIES = regex(r"""(?:\bcookies?|\s-b)["']?[:=]? *["']?((?:[\w.-]+=[^\s;"'`]*(?:; ?)?)+)""")
_COOKIE = regex(r"([\w.-]+)=([^;]{6,})")
# Base 32, whole or in the groups of four that set-up screens show.
_SEED = (
    r"[A-Z2-7]{16,}=*|(?=[a-z ]{0,40}[2-7])[a-z2-7]{16,}|(?i:(?=[a-z -]{0,19}[2-7])[a-z2-7]{4}(?:[ -][a-z2-7]{4}){3,})"
)


@cache
def _names() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{kind}>{any_of(kind)})" for kind in _ENOUGH))


@cache
def _link() -> re.Pattern[str]:
    """Between a name and its value may stand the rest of an identifier, some words on whose it is, and a verb."""
    return re.compile(
        r"""(?P<rest>[_.-][\w.-]{1,40})?["'*`\]】]* ?(?:\([^()]{1,30}\))?"""
        rf"(?P<whose>(?:{any_of('whose')})\b[^:=,]{{1,40}}?)?[* ]*+(?:(?P<equals>:?=>?)|(?P<colon>[:>]|->|→)"
        rf"""|(?P<says>(?:(?:{any_of("says")}|{any_of("aside")})[ :,]*+){{1,6}})|\|)?[* ]*+["'`「『]?"""
    )


def credentials_in(text: str) -> Iterator[Extent]:
    folded = fold(text)
    flags = _FLAG.finditer(text) if re.search(r"\S -[-A-Za-z]", text) else ()
    yield from (flag.span(1) for flag in flags if not _is_placeholder(flag[1]))
    yield from _in_cookies(text, folded)
    yield from _seeds(text, folded)
    yield from phrases_in(text, folded)
    yield from codes_in(text, folded)
    yield from new_passwords_in(folded)
    for name in _names().finditer(folded):
        kind = str(name.lastgroup)
        if _stands_alone(text, name) and not _is_an_amount(folded, name):
            start, end = name.span()
            line_end = end + _end_of_line(text[end : end + 400], 0)
            if text[max(0, start - 40) : start].rpartition("}")[2].rpartition(" ")[2].count("${"):
                continue
            if "://" in text[max(0, start - 60) : start].rpartition(" ")[2] and text[end : end + 1] in ("@", ":"):
                # A link's own password has a shape, and is judged by that.
                continue
            yield from _after(kind, text, folded, end, line_end) or _before(kind, text, folded, start)
            yield from _in_column(text, start, line_end) if kind in ("password", "key") else ()


def _in_cookies(text: str, folded: str) -> Iterator[Extent]:
    """Any cookie of a header may be the one that logs in, not only the first."""
    for header in _COOKIES.finditer(folded):
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            value = _bare(cookie[2])
            least = Value.MIXED if re.search(any_of("cookie_names"), cookie[1].lower()) else Value.STRONG
            if _value(value) >= least:
                yield cookie.start(2), cookie.start(2) + len(value)


def _seeds(text: str, folded: str) -> Iterator[Extent]:
    for name in re.finditer(rf"(?<![a-z])(?:{any_of('second_factor')})", folded):
        seed = re.compile(rf"(?<![A-Za-z0-9])(?:{_SEED})(?![A-Za-z0-9])").search(text, name.end(), name.end() + 200)
        if seed and seed.start() - name.end() < _REACH:
            yield seed.span()


def _stands_alone(text: str, name: re.Match[str]) -> bool:
    """Not within a longer word, though it may be one part of an identifier."""
    start, end = name.span()
    before, after = text[max(0, start - 1) : start], text[end : end + 1]
    is_joined = before.isascii() and before.isalpha() and not (before.islower() and text[start].isupper())
    return not name[0].isascii() or not ((is_joined and len(name[0]) < 6) or (after.isascii() and after.isalpha()))


def _is_an_amount(folded: str, name: re.Match[str]) -> bool:
    """As in "max_token=4096"."""
    before, after = folded[max(0, name.start() - 24) : name.start()], folded[name.end() : name.end() + 40]
    is_a_number = re.match(r"""\w*["']? ?(?:[:=]|is|to)? ?["']?\d{1,7}k?(?!\w)""", after)
    return bool(is_a_number and re.search(rf"(?<![a-z])(?:{any_of('amounts')})[\w -]{{0,12}}$", before))


def _after(kind: str, text: str, folded: str, start: int, end: int) -> list[Extent]:
    for count, match in enumerate(_CANDIDATE.finditer(text, start, end)):
        gap = folded[start : match.start()]
        if len(gap) > _REACH or count > 12 or re.search(r"\.(?: |$)|;", gap) or "REDACTED" in match[0]:
            break
        # In "_STAGING=x" the name's own tail runs into the value. In "_reset_after_24h" it is all there is.
        tail = re.match(r"[\w.*-]*[=:]\**(?=[^=])", match[0]) if match.start() == start else None
        is_rest_of_name = match.start() == start and not tail and re.match(r"(?:_[a-z]+)+(?![^\W_])", match[0])
        if is_rest_of_name and _value(match[0].rpartition("_")[2]) < Value.STRONG:
            continue
        if kind in ("account", "password") and count < 8 and (pair := _second_of_pair(text, start, match, end)):
            return [pair]
        first = match.start() + (tail.end() if tail else 0)
        value = _bare(text[first : match.end()])
        if _is_secret(kind, folded[start:first], value, text[first - 1], folded[first + len(value) : end]):
            return [(first, first + len(value))]
    return []


def _second_of_pair(text: str, start: int, user: re.Match[str], end: int) -> Extent | None:
    """The password in "admin / X" or "admin:X". The name itself may be the user."""
    pair = re.compile(" / ").match(text, start) or (user.start() > start and _PAIR.match(text, user.start()))
    second = _CANDIDATE.match(text, pair.end(), end) if pair and not user[0].split(":")[0].isdigit() else None
    if second and "/" not in second[0] and _value(value := _bare(second[0])) >= Value.MIXED:
        return second.start(), second.start() + len(value)
    return None


def _link_in(gap: str) -> Link:
    match = _link().fullmatch(gap)
    if not match or (match["rest"] and meanings("secrets").get(re.split(r"[_.-]", match["rest"])[-1]) == "about"):
        return Link.NEAR
    found = (Link[name.upper()] for name in ("equals", "colon", "says") if match[name])
    return next(found, Link.NEAR if match["whose"] or match["rest"] else Link.BESIDE)


def _before(kind: str, text: str, folded: str, start: int) -> list[Extent]:
    """ "Use X as the password"."""
    if kind not in ("password", "key"):
        return []
    first = max(text.rfind("\n", max(0, start - 40), start) + 1, start - 40)
    for match in reversed(list(_CANDIDATE.finditer(text, first, start))):
        value = _bare(match[0])
        is_whole = match.start() > first or not first or text[first - 1] == "\n"
        if (
            is_whole
            and _value(value) >= Value.CHOSEN
            and re.search(any_of("leads"), folded[match.end() : start])
            and "." not in folded[match.end() - 1 : start]
        ):
            return [(match.start(), match.start() + len(value))]
    return []


def _in_column(text: str, name: int, line_end: int) -> Iterator[Extent]:
    rule_end = text.find("\n", line_end + 1, line_end + 400)
    if rule_end < 0 or "|" not in text[line_end:rule_end] or not TABLE_RULE.match(text[line_end + 1 : rule_end]):
        return
    header = text[text.rfind("\n", 0, name) + 1 : line_end]
    column = header.count("|", 0, name - (line_end - len(header)))
    if not re.match(r"\S+?(?: key)?[\s*]*(?:\||$)", text[name:line_end], re.IGNORECASE):
        return
    position = rule_end + 1
    while "|" in (row := text[position : _end_of_line(text, position)]):
        cells = list(re.finditer(r"(?:^|(?<=\|))[ `*]*([^|]*?)[ `*]*(?=\||$)", row[:1000]))
        cell = cells[column] if column < len(cells) else None
        if cell and cell[1].isascii() and " " not in cell[1] and _is_secret("password", ":", cell[1], "", ""):
            yield position + cell.start(1), position + cell.end(1)
        position += len(row) + 1


def _bare(value: str) -> str:
    return re.sub(r"&(?!amp;)\w+=.*", "", value).removesuffix("**").rstrip(".,:)}?")


def _is_placeholder(value: str) -> bool:
    return bool(_NO_VALUE.match(value)) and not (
        value[0] in "$%*" and re.search(r"\d", value) and re.search("[a-z]", value) and "{" not in value
    )


@lru_cache(maxsize=1024)
def _value(value: str) -> Value:
    stem = re.split(r"(?!^)(?:[-_]?\d|-)", value.lower(), maxsplit=1)[0]
    is_technology = (
        stem in lists("secrets")["technology"] and len(value) < 16 and not re.search(r"[!@#$%^&*]|\d{5}", value)
    )
    if len(value) < 3 or _is_placeholder(value) or not value.isascii() or is_technology:
        return Value.HARMLESS
    if value.isdigit():
        return Value.DIGITS if len(value) > 3 else Value.HARMLESS
    kinds = list(map(_kind_of_character, value))
    turns, digits = sum(a != b for a, b in pairwise(kinds)), kinds.count("digit")
    has_no_vowels = value.replace("-", "").isalpha() and sum(map(value.lower().count, "aeiou")) * 6 < len(value)
    if (
        " " not in value
        and len(value) >= 12
        and (
            has_no_vowels
            or (digits and turns * 5 >= len(value) * 2 and (len(value) >= 16 or not _NAME.match(value)))
            or turns * 2 > len(value)
        )
    ):
        return Value.RANDOM
    has_symbol = bool(re.search(r"[!@#$%^&*+]", value[1:]))
    if _NAME.match(value) or " " in value or len(value) < 6 or not (digits or has_symbol):
        return Value.WORD
    if len(value) >= 8 and {"digit", "lower", "upper"} <= set(kinds) and (has_symbol or digits >= 3 or "_" in value):
        return Value.STRONG
    return Value.CHOSEN if len(value) >= 8 and (digits >= 2 or (digits and (has_symbol or turns >= 3))) else Value.MIXED


def _is_secret(kind: str, gap: str, value: str, opening: str, rest: str) -> bool:
    """`gap` stands between the name and the value, and `rest` after it."""
    judged, link = _value(value), _link_in(gap)
    if kind == "pin" and judged is Value.DIGITS and link >= Link.BESIDE and len(value) >= 6:
        return True
    is_quoted = bool(opening) and opening in "\"'“「『"
    link = {Link.COLON: Link.EQUALS, Link.BESIDE: Link.SAYS}.get(link, link) if is_quoted else link
    if not any(judged >= least and link >= loosest for least, loosest in _ENOUGH[kind].items()) or (
        link is Link.NEAR and _HASH.match(value)
    ):
        return False
    if judged is Value.DIGITS:
        return not re.match(rf" ?(?:{'|'.join(lists('compare')['units'])})", rest)
    if judged is not Value.WORD:
        return True
    # A plain word must be all that is said, and must not describe or name something.
    is_whole = is_quoted or opening == "=" or not rest.strip(" .*`") or rest.startswith((*",;)|&", ". ", " |"))
    is_whole = is_whole or bool(re.fullmatch(rf" ?(?:{any_of('ends')})\W*", rest))
    is_phrase = kind == "password" and value.count("-") > 2
    describes = gap.isascii() and re.fullmatch(
        rf"\w+(?:ed|ing|ble|ive|less|al|ory|ary|ly)|{any_of('describes')}", value.lower()
    )
    is_a_name = any(map(_names().fullmatch, re.split(r"[\W_]", value.lower())))
    return (
        is_whole
        and len(value) > 3
        and not is_a_name
        and (is_quoted or is_phrase or not (describes or _NAME.match(value)))
    )


def _kind_of_character(character: str) -> str:
    if character.isdigit():
        return "digit"
    if character.islower():
        return "lower"
    return "upper" if character.isupper() else "other"


def _end_of_line(text: str, start: int) -> int:
    end = text.find("\n", start)
    return end if end >= 0 else len(text)
