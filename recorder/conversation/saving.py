"""A ledger as plain data, for a hook to keep between its runs."""

from typing import Any

from recorder import __version__
from recorder.conversation.claims import Claim
from recorder.conversation.ledger import Ledger
from recorder.model import Kind


def as_data(ledger: Ledger) -> dict[str, Any]:
    """A copy, which later exchanges leave as it is."""
    claims = [
        vars(one) | {"terms": sorted(one.terms), "subject": sorted(one.subject), "since": dict(one.since)}
        for one in ledger.claims
    ]
    lists = {name: list(value) for name, value in vars(ledger).items() if isinstance(value, list)}
    return {"version": __version__, "ledger": vars(ledger) | lists | {"claims": claims}}


def from_data(data: Any) -> Ledger | None:
    """None for anything that this version did not write. The transcript is then read from its start."""
    try:
        ledger = Ledger(**data["ledger"])
        claims = data["ledger"]["claims"]
        ledger.claims = [Claim(**one) for one in claims]
        for one in ledger.claims:
            one.kind, one.terms, one.subject = Kind(one.kind), frozenset(one.terms), frozenset(one.subject)
        ledger.proposal = ledger.proposal and (Kind(ledger.proposal[0]), ledger.proposal[1])
        return ledger if data["version"] == __version__ else None
    except (LookupError, TypeError, ValueError):
        return None
