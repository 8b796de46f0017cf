"""Finding and masking credentials."""

import re
from functools import cache

from recorder.language import worded
from recorder.text.cleaning import printable
from recorder.text.regex import regex

MASK = "[REDACTED]"

_NAME = r"(?:api[_ -]?key|secret(?:[_-]?key)?|token|passw(?:or)?d|passphrase|pwd|(?:access|private|auth)[_-]?key)"
_VALUE = r"(?:(?<=[\"'`“「])[^\"'`”」\n]{3,200}(?=[\"'`”」])|[^\s\"'`“”「」，。；、（）\u3400-\u9fff]{3,})"
_OPEN = r"[ \t]{0,8}[\"'`“「]?"

# (hints, pattern). A pattern runs only on text that holds one of its hints, which keeps most runs from
# compiling any. Group `secret` is masked; group `maybe` only if it does not read as an ordinary word.
_SHAPES = (
    (
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s{0,40}(?:[A-Za-z0-9+/=\\]{16,}+|[A-Za-z0-9+/=\\]{1,15}(?=\s{0,40}-----END)|[A-Za-z-]{4,12}: \S+))*+"
        r"(?:\s{0,40}-----END [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----)?)",
    ),
    (
        ("sk-", "k_live_", "k_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox"),
        r"(?<![A-Za-z0-9_-])(?P<secret>sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}"
        r"|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,})",
    ),
    (
        ("akia", "asia", "ltai", "akid", "aiza", "ya29.", "npm_", "hf_", "gsk_", "pypi-", "sg.", "eyj"),
        r"(?<![A-Za-z0-9_-])(?P<secret>A[KS]IA[0-9A-Z]{16}|(?:LTAI|AKID)[0-9A-Za-z]{12,}|AIza[\w-]{30,}|ya29\.[\w-]{20,}"
        r"|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    ),
    (
        ("/services/", "/webhooks/"),
        r"(?:slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
    ),
    (("://",), r"://[^\s/:@]{0,80}:(?P<secret>[^\s/]{1,200})@"),
    (("bearer ", "basic "), r"(?i:bearer|authorization: basic) (?P<maybe>[\w.~+/=-]{12,})"),
    (
        ("key", "secret", "token", "pass", "pwd"),
        rf"(?:(?i:{_NAME})|_KEY|_PASS)[\"']?(?:={_OPEN}(?P<secret>{_VALUE})"
        rf"|[ \t]{{0,8}}(?:[:：=]|«secret_link»){_OPEN}(?P<maybe>{_VALUE}))",
    ),
    (("passw", "passp"), rf"(?i:pass(?:word|phrase))(?: for [^\n.]{{1,40}}? is| to|) {_OPEN}(?P<maybe>{_VALUE})"),
    (
        ("password", "passphrase"),
        r"(?i:pass(?:word|phrase))(?: is:?|:) (?P<word>[A-Za-z]{4,40})(?=[.,;!]?(?:\s*$|\n)|[.,;] )",
    ),
    (
        ("«secret_name»",),
        rf"«secret_name»(?:(?:«secret_set»|[:：=])[:：]?{_OPEN}(?P<secret>{_VALUE})"
        rf"|{_OPEN}(?P<maybe>{_VALUE}))",
    ),
)
_NOT_A_VALUE = regex(
    r"\[REDACTED|[$<{%*=]|\.\.\.|…|x{3,}$|(?:true|false|null|none|nil)$|(?:os|process)\.env|\d\d?[-~]\d\d?$"
    r"|https?://|(?:bcrypt|scrypt|argon2\w*|pbkdf2|sha-?\d+|md5|base64|[ehr]s256|aes-?\d+|ed25519|oauth2?|utf-?8|jwt)$",
    re.IGNORECASE,
)
_DESCRIBES = regex(
    r"\w+(?:ed|ing|ble|ive|less|al|ory|ary)|wrong|(?:in)?correct|(?:in)?valid|empty|blank|weak|strong|short|long|fine"
    r"|safe|(?:in)?secure|reset|unknown|known|hidden|lost|gone|stale|there|here|right|public|private|secret|string|okay"
)


def mask(text: str) -> str:
    """The text with each secret replaced by the mask. Line numbers stay as they were."""
    lowered = text.lower()
    for hints, pattern in _SHAPES:
        if any(_compiled(hint).search(lowered) if hint[0] == "«" else hint in lowered for hint in hints):
            text = _compiled(pattern).sub(_masked, text)
    return text


def mask_value(key: str, value: str) -> str:
    """A value's key may be what tells that it is a secret."""
    masked = mask(f"{key}: {value}")
    return masked.removeprefix(f"{key}: ") if masked.startswith(f"{key}: ") else mask(value)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return worded(pattern, re.ASCII)


def _masked(match: re.Match[str]) -> str:
    group = match.lastgroup or ""
    value = match[group].rstrip(".,;)")
    quoted = match.string[match.start(group) - 1 : match.start(group)] in tuple("\"'“「")
    in_link = match[0].startswith("://")
    harmless = (
        len(value) < 3 and not in_link,
        _NOT_A_VALUE.match(value)
        and not (value[0] in "$%*" and _looks_random(value) and not re.fullmatch(r"[$%]\{?[A-Z_]+\}?%?", value)),
        group == "maybe" and not (_looks_random(value) or (quoted and " " not in value and len(value) > 5)),
        group == "word" and _DESCRIBES.fullmatch(value.lower()),
        value.isdigit() and len(value) < 6 and "token" in match[0].lower(),
    )
    if any(harmless):
        return match[0]
    start = match.start(group) - match.start()
    return match[0][:start] + MASK + "\n" * value.count("\n") + match[0][start + len(value) :]


def _looks_random(value: str) -> bool:
    if len(value) < 6 or re.fullmatch(r"[\w./-]+\.[a-z]{1,4}(?::\d+)?|\d+-[a-z]+|\d{4}-\d\d-\d\d", value):
        return False
    return bool(re.search(r"\d|[!@#$%^&+].", value)) or len(re.findall("[a-z][A-Z]", value)) > 3


def safe(text: str) -> str:
    """Fit to be shown."""
    return mask(printable(text))


def safe_values(value: object) -> object:
    if isinstance(value, dict):
        return {key: safe_values(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(safe_values, value))
    return safe(value) if isinstance(value, str) else value
