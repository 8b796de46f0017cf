"""Finding and masking credentials."""

import re
from collections.abc import Iterable
from functools import cache

from recorder.language import fold, lists
from recorder.text.cleaning import printable

MASK = "[REDACTED]"

# Secrets with a shape of their own, as (hints, pattern). A pattern is compiled only for text that holds a hint.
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
    # Whoever knows the URL of a webhook can post to it: Slack, Discord, Feishu, Lark, Teams, Zapier, WeCom.
    (
        ("/services/", "hook"),
        r"(?:slack\.com/services/|discord(?:app)?\.com/api/webhooks/|/bot/(?:v\d/)?hook/|/webhookb2/|/hooks/catch/|/trigger-webhook/"
        r"|/webhook/send\?key=)(?P<secret>[\w/@-]{12,})",
    ),
    # A key in the place of a URL's user, as in a Sentry DSN.
    (("://",), r"https?://(?P<secret>(?=[A-Za-z]*\d)[A-Za-z0-9]{20,100})@"),
    (("sig=", "sign=", "signature="), r"(?i:[?&;](?:[a-z-]+-)?sig(?:n|nature)?)=(?P<secret>[\w%+/=~-]{12,})"),
    (("://",), r"://[^\s/:@]{0,80}:(?!\[REDACTED|[$<{*]|[A-Z_]+@|pass(?:word)?@)(?P<secret>[^\s/]{1,200})@"),
    ((":aa",), r"\d{8,10}:(?P<secret>AA[\w-]{30,})"),
    (("basic ",), r"(?i:authorization: basic) (?P<secret>[\w+/=]{12,})"),
)
_COMMANDS = ("curl ", "wget ", "mysql", "mariadb", "mongo", "redis-cli", "sqlcmd", "ldap")


def mask(text: str) -> str:
    """The text with each secret replaced by the mask. Line numbers stay as they were."""
    folded = fold(text)
    for hints, pattern in _SHAPES:
        if any(hint in folded for hint in hints):
            text = _without(text, (match.span("secret") for match in re.finditer(pattern, text, re.ASCII)))
    if any(hint in folded for hint in _hints()):
        from recorder.language.credentials import credentials_in

        text = _without(text, credentials_in(text))
    return text


@cache
def _hints() -> set[str]:
    names = (
        name
        for kind in ("password", "key", "pin", "any_key", "account", "second_factor", "phrase", "codes")
        for name in lists("secrets")[kind]
    )
    return {
        max(name.split(), key=len) if name.endswith(" in") or not name.isascii() else name.split()[-1] for name in names
    } | {*_COMMANDS}


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        pieces += [text[position:start], MASK + "\n" * text.count("\n", start, end)] if start >= position else []
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def mask_value(key: str, value: str) -> str:
    """A value's key may be what tells that it is a secret."""
    masked = mask(f"{key}: {value}")
    return masked.removeprefix(f"{key}: ") if masked.startswith(f"{key}: ") else mask(value)


def safe(text: str) -> str:
    """Fit to be shown."""
    return mask(printable(text))


def safe_values(value: object) -> object:
    if isinstance(value, dict):
        return {key: safe_values(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(safe_values, value))
    return safe(value) if isinstance(value, str) else value
