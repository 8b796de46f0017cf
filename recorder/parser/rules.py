"""The one table that gives a clause its kind. The first rule that fits decides.

A rule speaks of signs. A sign is a cue from [cues] in the language files, or a fact about where the clause stands,
which `judge.py` adds: "user", "assistant", "asked", "listed", "under_todo", "after_condition" and so on.
"""

from collections.abc import Mapping, Set
from enum import Enum
from typing import NamedTuple

from recorder.kinds import Kind
from recorder.language.patterns import Hit


class NoKind(Enum):
    # Prose that holds nothing structured. In a document it becomes a Note.
    PLAIN = "plain"
    # Greetings and narration, which are not recorded at all.
    NOISE = "noise"


class SortingRule(NamedTuple):
    sign: str
    gives: Kind | NoKind
    # Further signs, separated by spaces. All of `needs` must be there, where "a|b" means either; none of `unless`.
    needs: str = ""
    unless: str = ""
    # Cues that count against the rule only if they come first, as the order does in "add a risk column".
    unless_after: str = ""
    # A weak rule rests on the shape of the clause, so it cannot start a statement in mid-sentence.
    is_weak: bool = False

    def fits(self, signs: Set[str], hits: Mapping[str, Hit]) -> bool:
        if self.sign not in signs or not signs.isdisjoint(self.unless.split()):
            return False
        if any(signs.isdisjoint(either.split("|")) for either in self.needs.split()):
            return False
        return not any(hits[cue].start < hits[self.sign].start for cue in self.unless_after.split() if cue in hits)


_ASKING = "request need should imperative"
_DESCRIBING = "error_text among_definitions"
_NO_RULE = f"one_off {_DESCRIBING}"
_NO_REPORT = "condition after_condition unfinished adjectival prediction"
_EXPLAINING = "under_plain under_detail under_options"
_OBLIGING = "need|should|request|obliges"
_NO_ORDER = f"assistant not_needed prediction recurring under_status {_EXPLAINING}"

RULES = (
    # What is not said to the project.
    SortingRule("narration", NoKind.NOISE, unless="decided assumption"),
    SortingRule("agent_narration", NoKind.NOISE, needs="assistant", unless="decided assumption proposal"),
    SortingRule("offer", NoKind.NOISE, needs="assistant"),
    SortingRule("assistant", NoKind.NOISE, needs="asked|after_narration"),
    SortingRule("after_narration", NoKind.NOISE, unless="need decided should must"),
    SortingRule("pleasantry", NoKind.NOISE),
    SortingRule("under_set_aside", NoKind.PLAIN),
    SortingRule("under_logistics", NoKind.NOISE, unless="decided commitment need must risk"),
    # A question is a polite request, a proposal, or nothing.
    SortingRule("request", Kind.TODO, needs="asked", unless="real_question"),
    SortingRule("joint_request", Kind.TODO, needs="asked user"),
    SortingRule("proposal", Kind.TODO, needs="asked"),
    SortingRule("asked", NoKind.PLAIN),
    # The user's own cues, from the settings.
    *(SortingRule(f"own_{kind}", kind) for kind in Kind),
    # Private errands, and what a notice tells its readers.
    SortingRule("personal", NoKind.NOISE, needs="myself need|commitment", unless="user assistant"),
    SortingRule("boilerplate", NoKind.NOISE, needs="unnamed", unless="in_rule_file"),
    # In an agent's instruction file, any order is a lasting one.
    SortingRule("binds", Kind.PINNED, needs="in_rule_file", unless="among_definitions"),
    SortingRule("instructs", Kind.PINNED, needs="in_rule_file opening", unless="among_definitions"),
    # History, hearsay, conditions and speculation about causes.
    SortingRule(
        "background", NoKind.PLAIN, unless_after="request decided commitment finished must need imperative risk"
    ),
    SortingRule("after_background", NoKind.PLAIN, unless="risk request decided commitment lasting"),
    SortingRule("recurring", Kind.PINNED, needs=_OBLIGING, unless=f"{_DESCRIBING} assistant complains"),
    SortingRule(
        "after_recurring",
        Kind.PINNED,
        needs=f"{_OBLIGING}|imperative",
        unless=f"{_DESCRIBING} assistant",
    ),
    SortingRule("condition", NoKind.PLAIN, unless="risk assumption request need"),
    SortingRule("assumption", Kind.ASSUMPTION, unless="no_risk"),
    SortingRule("risk", Kind.RISK, unless="no_risk", unless_after="imperative finished request"),
    SortingRule("consequence", Kind.RISK, needs="after_condition"),
    SortingRule("guess", NoKind.PLAIN, needs="hedge", unless="proposal"),
    # Rules. One that is meant for a single occasion is a task.
    SortingRule("must", Kind.TODO, needs="one_off", unless="lasting under_pinned error_text negated assistant"),
    SortingRule("must", Kind.TODO, needs="under_todo", unless="standing error_text negated assistant"),
    SortingRule("must", Kind.PINNED, needs="lasting|under_pinned", unless="error_text"),
    SortingRule("must", Kind.PINNED, unless=f"{_NO_RULE} relative_must"),
    SortingRule("lasting", Kind.PINNED, needs="long", unless="error_text need not_needed risk decided"),
    SortingRule("after_lasting", Kind.PINNED, unless="decided finished"),
    SortingRule("general", Kind.PINNED, needs="opening", unless=_NO_RULE),
    SortingRule("bare_ban", Kind.PINNED, needs="opening", unless=_NO_RULE),
    SortingRule("ban", Kind.PINNED, needs="opening standing", unless=_NO_RULE),
    SortingRule("ban", Kind.PINNED, needs="first", unless=f"{_NO_RULE} user assistant"),
    SortingRule("stance", Kind.PINNED, needs="user", unless="error_text"),
    SortingRule("decided", Kind.DECISION, unless="condition after_condition undecided"),
    SortingRule("proposal", Kind.DECISION, needs="choice", unless="advice", unless_after="finished request"),
    # Work that is finished, under way or asked for.
    SortingRule("completed", Kind.DONE, unless=f"{_NO_REPORT} request need"),
    SortingRule("progress", Kind.DOING, unless="after_condition", unless_after=_ASKING),
    SortingRule("finished", Kind.DONE, unless=_NO_REPORT, unless_after=f"{_ASKING} embedded_condition"),
    SortingRule("request", Kind.TODO, unless="assistant not_needed"),
    SortingRule("need", Kind.TODO, unless="assistant not_needed"),
    SortingRule("commitment", Kind.TODO, unless="assistant not_needed"),
    SortingRule("should", Kind.TODO, unless="assistant not_needed"),
    SortingRule("proposal", Kind.TODO, unless="advice"),
    # What only the shape of the clause suggests.
    SortingRule("chooses", Kind.DECISION, "user", "after_condition undecided", is_weak=True),
    SortingRule("past", Kind.DONE, "opening", f"{_NO_REPORT} {_EXPLAINING} user_order", _ASKING, is_weak=True),
    SortingRule(
        "past_anywhere", Kind.DONE, "opening listed", f"{_NO_REPORT} {_EXPLAINING} user_order", _ASKING, is_weak=True
    ),
    SortingRule(
        "gerund", Kind.DOING, "opening under_doing|under_done|under_status", "finite user assistant", is_weak=True
    ),
    SortingRule(
        "in_report",
        Kind.DONE,
        "first imperative|maybe_imperative|loose_order tenseless|assistant",
        "finite future",
        is_weak=True,
    ),
    SortingRule("need", Kind.TODO, "first", f"not_needed {_EXPLAINING}", is_weak=True),
    SortingRule("imperative", Kind.TODO, "user", _NO_ORDER, is_weak=True),
    SortingRule("imperative", Kind.TODO, "opening", f"{_NO_ORDER} finite", is_weak=True),
    SortingRule("maybe_imperative", Kind.TODO, "user opening", f"{_NO_ORDER} finite", is_weak=True),
    SortingRule("loose_order", Kind.TODO, "user", _NO_ORDER, is_weak=True),
    SortingRule("wish", Kind.TODO, "user", _NO_ORDER, is_weak=True),
    SortingRule("passive_need", Kind.TODO, "", _NO_ORDER, is_weak=True),
    # A doubtful claim about some work is worth confirming, even without a cue of its own.
    SortingRule("hedge", Kind.TODO, "first verb", "assistant in_document hedged_detail"),
)


class Heading(NamedTuple):
    """What a heading or lead-in makes of the lines below it."""

    gives: Kind
    # The kinds that a line keeps if its own cue is firm.
    yields_to: tuple[Kind, ...] = ()
    # Signs that a line without a cue of its own is only commentary.
    unless: str = ""


_COMMENTARY = "condition nothing background struck"

HEADINGS = {
    "pinned": Heading(Kind.PINNED, (Kind.DONE, Kind.DECISION), _COMMENTARY),
    "forbidden": Heading(Kind.PINNED, (Kind.DONE, Kind.DECISION), "nothing struck"),
    "decision": Heading(
        Kind.DECISION,
        (Kind.PINNED, Kind.TODO, Kind.DONE, Kind.RISK, Kind.ASSUMPTION),
        f"{_COMMENTARY} discussed finding",
    ),
    "todo": Heading(Kind.TODO, (Kind.DOING, Kind.DONE), f"{_COMMENTARY} describes"),
    "doing": Heading(Kind.DOING, (Kind.DONE,), f"{_COMMENTARY} describes"),
    "done": Heading(Kind.DONE, (Kind.DOING, Kind.TODO, Kind.RISK), "condition nothing background denied"),
    "risk": Heading(Kind.RISK, (Kind.ASSUMPTION, Kind.TODO, Kind.DECISION), "nothing struck"),
    "assumption": Heading(Kind.ASSUMPTION, (), _COMMENTARY),
    "hedged": Heading(Kind.NEEDS_CONFIRMATION, (Kind.DONE, Kind.DECISION), f"{_COMMENTARY} describes"),
}
