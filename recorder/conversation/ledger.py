"""Following requests, reports, rules and risks from one exchange to the next.

The ledger notes what happens to each claim. A few things end one outright, such as a refutation; all else is a feature,
and the weights say what it is worth.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from recorder.conversation.choices import options_in, picked, proposal_in
from recorder.conversation.claims import Claim, claim
from recorder.conversation.exchange import Exchange
from recorder.conversation.sentences import Message, Sentence, read_message, share
from recorder.conversation.signals import steps_in
from recorder.language.talk import talk
from recorder.language.terms import weight
from recorder.language.weights import band
from recorder.model import ASSISTANT, PROTECTED, USER, Event, Kind, Turn
from recorder.parser.wording import capitalised

_LONGEST = 400
_MOST_STEPS = 5
# How far back a sentence may reach without naming its subject. Likely tasks and rules are followed for longer.
_RECENT = 12
_MOST_LASTING = 60
_FURTHEST_REWIND = 200
_NEAR = 4
_NO_OUTCOME = ("no reply", "pending")


@dataclass
class Ledger:
    origin: str = ""
    claims: list[Claim] = field(default_factory=list)
    # The line and the parent of each prompt so far.
    prompts: list[tuple[int, str]] = field(default_factory=list)
    rewound: list[int] = field(default_factory=list)
    # The exchanges that a model has read. Their claims are not needed.
    judged: list[int] = field(default_factory=list)
    # The commits and pull requests so far, and a plan that waits for approval.
    cited: list[str] = field(default_factory=list)
    plan: str = ""
    # How many claims are no longer recent, and which of those are still followed.
    aged: int = 0
    lasting: list[int] = field(default_factory=list)
    thread: int = 0
    # What the last reply put up for choice, and what a "yes" would agree to.
    options: dict[str, str] = field(default_factory=dict)
    proposal: tuple[Kind, str] | None = None
    # Sentences that speak against something from before this conversation: exchange, words and action.
    objections: list[tuple[int, str, str]] = field(default_factory=list)
    # How many claims of each kind an exchange leaves. Fitting the weights needs them all.
    kept: int | None = 4

    def follow(self, exchange: Exchange) -> None:
        self.origin = self.origin or exchange.turns[0].origin
        self._rewind(exchange)
        self.prompts.append((exchange.turns[0].line, exchange.turns[0].parent))
        if exchange.events(Event.UNHEARD):
            exchange = Exchange(exchange.lexicon)
        earlier = self._in_view()
        self._react(exchange, earlier)
        if exchange.events(Event.RECORDED):
            self.objections = [one for one in self.objections if one[0] != self.now]
        own = [*self._of_user(exchange), *self._of_assistant(exchange)]
        requests = [one for one in (*earlier, *own) if one.kind is Kind.TODO and not one.fate]
        own += self._settle(exchange, [one for one in requests if not one.listed], own)
        own += self._of_lists(exchange, [one for one in requests if one.listed])
        cited = list(
            dict.fromkeys(turn.name for turn in exchange.events(Event.EVIDENCE) if turn.name not in self.cited[-50:])
        )
        self.cited += cited
        evidence = ", ".join(cited[-3:])
        for one in earlier if evidence and exchange.prompt.has("accepts") else ():
            if one.kind is Kind.DONE and one.exchange == self.now - 1:
                one.evidence = one.evidence or evidence
        for one in own:
            one.exchange, one.thread, one.date = self.now, one.thread or self.thread, str(exchange.date or "")
            one.is_brief = len(exchange.prompt.sentences) <= 3 if one.kind in PROTECTED else exchange.is_brief
            # The agent has said exactly what this exchange was worth.
            one.fate = "recorded" if exchange.events(Event.RECORDED) else one.fate
            one.evidence = evidence if one.kind is Kind.DONE else ""
        self.claims += self._best(one for one in own if len(one.text) <= _LONGEST)
        for one in (*earlier, *own):
            if one.kind is Kind.TODO:
                state = one.since.get("outcome", "")
                one.since["age"] = band(f"{state} age".strip(), self.now - max(one.exchange, one.touched), 1, 2, 4)
        self.options = options_in(exchange) or (self.options if exchange.prompt.has("question") else {})
        self.proposal = proposal_in(exchange)

    @property
    def now(self) -> int:
        return len(self.prompts)

    def _in_view(self) -> list[Claim]:
        while self.aged < len(self.claims) and self.now - (old := self.claims[self.aged]).exchange > _RECENT:
            self.lasting += [self.aged] * (old.kind is not Kind.DONE and not old.fate and old.confidence > 0.3)
            self.aged += 1
        self.lasting = [index for index in self.lasting if not self.claims[index].fate][-_MOST_LASTING:]
        recent = (one for one in self.claims[self.aged :] if one.fate in ("", "finished"))
        return [*(self.claims[index] for index in self.lasting), *recent]

    def _best(self, claims: Iterable[Claim]) -> list[Claim]:
        groups: dict[str, list[Claim]] = {}
        for one in claims:
            groups.setdefault(one.model, []).append(one)
        best = {one for group in groups.values() for one in sorted(group, key=_worth, reverse=True)[: self.kept]}
        best |= {one for group in groups.values() for one in group if one.listed}
        return [
            one for group in groups.values() for one in group if one in best and (not self.kept or _worth(one) > 0.02)
        ]

    def _rewind(self, exchange: Exchange) -> None:
        parent = exchange.turns[0].parent
        starts = [
            at for at in range(max(0, self.now - _FURTHEST_REWIND), self.now) if self.prompts[at][1] == parent != ""
        ]
        for event in exchange.events(Event.REWIND):
            where = int(event.name)
            lines = [index for index, (line, _) in enumerate(self.prompts) if line > where]
            starts += lines if where >= 0 else [self.now + where]
        if not starts:
            return
        start = max(0, min(starts))
        self.options, self.proposal = {}, None
        self.rewound += range(start + 1, self.now + 1)
        self.objections = [one for one in self.objections if one[0] <= start]
        for one in self.claims:
            if one.exchange > start:
                one.fate = "rewound"
            elif one.ended_in > start:
                one.fate, one.ended_in, one.touched = "", 0, self.now + 1
        self.aged, self.lasting = 0, []

    def _end(self, one: Claim, fate: str, words: str = "") -> None:
        one.fate, one.ended_by, one.ended_in = fate, words, self.now

    def _react(self, exchange: Exchange, earlier: list[Claim]) -> None:
        """What the new prompt says about earlier claims, and whether it goes on with their work."""
        prompt = exchange.prompt
        last = [one for one in earlier if one.exchange == self.now - 1]
        reaction = {cue for cue in ("refutes", "complains", "accepts", "goes_on", "question") if prompt.has(cue)}
        reaction |= {"pasted"} if prompt.pasted else set()
        for one in last:
            if one.kind not in PROTECTED:
                one.since |= {f"next {cue}": f"next {cue}" for cue in reaction}
                one.since["next"] = band("next repeats", share(one.terms, prompt.terms), 0.15, 0.4, 0.7)
                if any(
                    said.has("complains", "negated") and share(one.terms, said.terms) >= 0.25
                    for said in prompt.sentences
                ):
                    one.since["doubted"] = "next finds fault with it"
        for one in (one for one in earlier if one.kind is Kind.DONE):
            self._look_back(one, exchange)
        goes_on = not prompt.sentences or all(
            one.has("goes_on", "cue agrees", "noise", "vague") and "accepts" not in one for one in prompt.sentences
        )
        asked_back = any(one.since.get("outcome") == "asks back" for one in last) and not prompt.has("reads as todo")
        self.thread = self.thread if (goes_on or asked_back) and self.thread else self.now
        for sentence in prompt.sentences:
            if "refutes" in sentence and not sentence.has("cue condition", "cancels"):
                self._refute(sentence, earlier)
            if sentence.has("cancels", "lifts") and not sentence.has("question", "cue condition", "cue hedge"):
                self._call_off(sentence, prompt, earlier)
        for sentence in (*prompt.sentences, *exchange.reply.sentences):
            if "takes_back" in sentence:
                said = prompt if sentence.speaker == USER else exchange.reply
                for risk in _meant(said.terms, [one for one in earlier if one.kind is Kind.RISK], self.now - 1, 0.25):
                    self._end(risk, "withdrawn", sentence.text)

    def _look_back(self, report: Claim, exchange: Exchange) -> None:
        """Of several fixes for one fault only the last counts, and each return to a subject casts doubt on it."""
        if self.now - report.exchange > _NEAR:
            return
        prompt, subject = exchange.prompt, report.terms | report.subject
        report.since["age"] = band("age", self.now - report.exchange, 2, 3)
        if weight(prompt.terms & subject) >= 2 and share(prompt.terms, subject) >= 0.3:
            is_fault = prompt.has("complains", "refutes") or prompt.pasted
            report.since[f"again {is_fault}"] = "later complaint" if is_fault else "later mention"
        if any(share(report.terms, one.terms) >= 0.5 for one in exchange.reports):
            report.since["redone"] = "later report"
        if self.now - report.exchange > 1 and prompt.has("refutes"):
            report.since["trouble"] = "later trouble"
        if self.now - report.exchange == 1:
            report.since["reply"] = f"next reply ends in {exchange.ending}"
            report.since["size"] = band("next length", len(prompt.sentences), 1, 2, 4)

    def _refute(self, sentence: Sentence, earlier: list[Claim]) -> None:
        work = [one for one in earlier if one.kind in (Kind.DONE, Kind.TODO) and one.thread]
        named = max(reversed(work), key=lambda one: weight(one.terms & sentence.terms), default=None)
        if named and weight(named.terms & sentence.terms) >= 2 and share(named.terms, sentence.terms) >= 0.4:
            self.thread = named.thread
        elif work:
            self.thread = max(work, key=lambda one: one.exchange).thread
        else:
            self.objections.append((self.now, sentence.text, "reopened"))
        thread = [one for one in work if one.thread == self.thread]
        latest = max((one.exchange for one in thread), default=0)
        for one in thread:
            if one.kind is Kind.DONE and one.exchange == latest:
                self._end(one, "refuted", sentence.text)
            elif one.kind is Kind.TODO and (one.exchange == latest or one.ended_in == latest or not one.fate):
                one.fate, one.since["outcome"], one.since["refuted"] = "", "refuted", "was refuted"
                one.touched = self.now

    def _call_off(self, sentence: Sentence, prompt: Message, earlier: list[Claim]) -> None:
        is_rule = "lifts" in sentence
        candidates = [one for one in earlier if one.kind in (PROTECTED if is_rule else (Kind.TODO,)) and not one.fate]
        terms = sentence.terms
        meant = _meant(terms, candidates, 0) or _meant(
            prompt.terms, candidates, self.now - 1 if weight(terms) <= 2 else 0
        )
        for one in meant:
            self._end(one, "withdrawn" if is_rule else "cancelled", sentence.text)
        self.objections.append((self.now, sentence.text, "lifted" if is_rule else "cancelled"))

    def _of_user(self, exchange: Exchange) -> Iterator[Claim]:
        prompt = exchange.prompt
        around = [f"prompt {cue}" for cue in ("limiter", "refutes", "recurring", "rebuke") if prompt.has(cue)]
        around += ["prompt pasted"] * prompt.pasted + ["first prompt"] * (self.now == 1)
        for sentence in prompt.sentences:
            option = picked(sentence, self.options)
            if option:
                yield claim(Kind.DECISION, self._as_said(option, sentence, exchange), "picked")
            if self.proposal and sentence is prompt.sentences[0] and _agrees(prompt):
                kind, text = self.proposal
                yield claim(
                    kind,
                    self._as_said(text, sentence, exchange),
                    "agreed to",
                    *(exchange.features if kind is Kind.TODO else ()),
                )
            if option is not None or sentence.has("noise", "vague", "under set_aside", "lifts", "approves"):
                continue
            if wish := talk("remembers", sentence.text):
                sentence = replace(sentence, text=capitalised(sentence.text[wish.end() :]) or sentence.text)
                yield claim(Kind.NOTE, sentence)
            if not sentence.has("question", "cancels", "refutes", "leads in"):
                yield claim(Kind.PINNED, sentence, *around)
            if _warns(sentence):
                yield claim(Kind.RISK, sentence)
            if not sentence.has("leads in") and (not sentence.has("cancels") or "chooses" in sentence):
                yield claim(Kind.DECISION, sentence, *around, *["after options"] * bool(self.options))
            if not sentence.has("cancels", "remembers", "leads in"):
                is_partial = exchange.failures and sentence.parts
                for order in sentence.parts if is_partial else [sentence]:
                    yield claim(Kind.TODO, order, *exchange.features)

    def _as_said(self, text: str, by: Sentence, exchange: Exchange) -> Sentence:
        """The agent's words, which the user has made their own."""
        terms = read_message([Turn(text)], USER, exchange.lexicon).terms
        return Sentence(text, by.line, USER, terms=terms)

    def _of_assistant(self, exchange: Exchange) -> Iterator[Claim]:
        for sentence in exchange.reply.sentences:
            if sentence.has("vague", "question", "under set_aside", "leads in", "title", "takes_back"):
                continue
            if _warns(sentence):
                yield claim(Kind.RISK, sentence)
            if sentence not in exchange.reports and sentence.has(
                "under todo", "hands_over", "box todo", "defers", "fails"
            ):
                yield claim(Kind.TODO, sentence, *exchange.features)

    def _settle(self, exchange: Exchange, requests: list[Claim], own: list[Claim]) -> list[Claim]:
        """Note what the reply says about each open request. Returns the claims that some work is done."""
        done, answered = [], []
        is_deferred = exchange.prompt.has("defers") and len(exchange.prompt.sentences) <= 2
        for request in requests:
            is_new = request in own
            if is_new and request.speaker == ASSISTANT:
                continue
            is_here = is_new or (request.thread == self.thread and request.speaker == USER)
            defers = "defers" in request.features or (is_new and is_deferred and not exchange.reports)
            outcome = exchange.outcome(request.terms, is_here and not defers)
            if is_here or outcome:
                request.touched = self.now
                request.since["outcome"] = outcome or "deferred"
                request.since |= {"failed": "has failed"} if outcome == "failed" else {}
            elif exchange.reports and exchange.reply.has("under todo") and request.speaker == ASSISTANT:
                request.since["list"] = "a newer list"
            if outcome == "finished":
                self._end(request, "finished")
            if outcome == "finished" or (is_here and outcome not in ("failed", "") and request.speaker == USER):
                answered += [request.text] * (outcome == "finished" or "reads as todo" in request.features)
                if request.speaker == USER and outcome not in _NO_OUTCOME and _is_order(request):
                    done.append(self._as_done(request, exchange, outcome, is_new))
        asked = frozenset[str]().union(*(one.terms for one in requests if one.text in answered), exchange.prompt.terms)
        for sentence in exchange.reply.sentences:
            may_head = sentence in exchange.reply.sentences[:1] or (
                exchange.reports and sentence.has("title", "box done", "under done", "last")
            )
            is_report = sentence in exchange.reports or may_head
            if is_report and not sentence.has(
                "vague", "fails", "question", "pending", "under set_aside", "noise", "dangles"
            ):
                is_first = exchange.reports[:1] == [sentence]
                context = band("answers", share(sentence.terms, asked), 0.1, 0.3, 0.6), *["first report"] * is_first
                context += tuple({f"request {one.since.get('outcome')}" for one in requests if one.touched == self.now})
                done.append(claim(Kind.DONE, sentence, *exchange.features, *context))
        steps = [
            one.text for one in exchange.reports if not one.has("vague", "leads in", "title") and len(one.text) < 200
        ]
        failed = exchange.failures and any(one.since.get("outcome") == "failed" for one in requests)
        for one in done:
            related = [other.text for other in requests if other.text in answered and other.terms & one.terms]
            one.answers = related if failed else list(dict.fromkeys([*related, *answered]))[:3]
            one.subject = asked
            one.features += [band("exchange", self.now, 2, 4, 10)]
            one.features += [band("shared with its reply", _centrality(one, exchange), 0.2, 0.5, 0.8)]
            one.details = [] if failed else [step for step in steps if step != one.text][:_MOST_STEPS]
        return done

    def _of_lists(self, exchange: Exchange, listed: list[Claim]) -> list[Claim]:
        """Of approved plans and the agent's own task lists, only what is unfinished at the end is a task."""
        found: list[Claim] = []
        is_approved = (
            self.plan and exchange.prompt.sentences and (_agrees(exchange.prompt) or exchange.prompt.has("approves"))
        )
        approved = [Turn(self.plan, line=exchange.turns[0].line, event=Event.PLAN)] if is_approved else []
        self.plan = next((turn.text for turn in exchange.events(Event.PROPOSED)), "")
        for turn in (*approved, *exchange.events(Event.PLAN, Event.TASKS, Event.TASK)):
            name = turn.name or str(turn.event)
            old = [one for one in (*listed, *found) if not one.fate and one.listed in (name, Event.PLAN)]
            for one in old:
                self._end(one, "finished")
            # An update may give only the state of a task.
            steps = steps_in(turn) or [(turn.text == "[x]", one.text) for one in old if one.listed == name]
            for text in (text for is_finished, text in steps if not is_finished):
                terms = read_message([Turn(text)], USER, exchange.lexicon).terms
                found.append(Claim(Kind.TODO, ASSISTANT, text, turn.line, terms, [], listed=name))
        for one in (*listed, *found):
            is_carried_out = one.listed == Event.PLAN and exchange.reports and not exchange.failures and one in found
            if not one.fate and (is_carried_out or exchange.outcome(one.terms, False) == "finished"):
                self._end(one, "finished")
        return [one for one in found if not one.fate]

    def _as_done(self, request: Claim, exchange: Exchange, outcome: str, is_new: bool) -> Claim:
        """The request itself may be the best title for the work."""
        own = [name for name in request.features if not name.startswith(("prompt ", "reply "))]
        echo = band("echoed", share(request.terms, exchange.reply.terms), 0.2, 0.5, 0.8)
        features = sorted({*own, *exchange.features, f"outcome {outcome}", echo, *["asked earlier"] * (not is_new)})
        return Claim(Kind.DONE, USER, request.text, request.line, request.terms, features, thread=request.thread)


def _centrality(report: Claim, exchange: Exchange) -> float:
    others = (one.terms for one in exchange.reply.sentences if one.text != report.text)
    return share(report.terms, frozenset[str]().union(*others))


def _is_order(request: Claim) -> bool:
    """A complaint makes a poor title for the work that ended it."""
    seen = set(request.features)
    is_order = seen & {"reads as todo", "agreed to", "cue imperative", "cue loose_order", "cue wish", "cue request"}
    return (
        bool(
            is_order
            or not seen & {"question", "complains", "negated", "verbless", "errand", "cue depends", "cue finite"}
        )
        and "refutes" not in seen
    )


def _worth(one: Claim) -> float:
    """What may yet be refuted is kept for the sake of its title."""
    return max(one.confidence, 0.1 * ("reads as todo" in one.features or "reads as needs_confirmation" in one.features))


def _warns(sentence: Sentence) -> bool:
    is_risk = sentence.has("reads as risk", "reads as assumption", "under risk", "warns")
    return is_risk and not sentence.has("question", "cue no_risk")


def _agrees(prompt: Message) -> bool:
    return prompt.sentences[0].has("cue agrees", "goes_on") and not any(
        "cue objects" in one for one in prompt.sentences[:2]
    )


def _meant(terms: frozenset[str], claims: list[Claim], otherwise: int, enough: float = 0.4) -> list[Claim]:
    """The claims that these words name best, or else all those of one exchange."""
    shares = {
        one: max(share(one.terms, terms), share(terms, one.terms) * (weight(one.terms & terms) >= 2)) for one in claims
    }
    best = max(shares.values(), default=0)
    if best >= enough:
        return [one for one in claims if shares[one] >= max(enough, best * 0.7)]
    return [one for one in claims if one.exchange == otherwise]
