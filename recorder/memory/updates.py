"""Comparing each new fact with the stored ones: ADD, UPDATE, DELETE or NONE."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from recorder.language import LANGUAGES, fold, form, lists, table, wording
from recorder.language.terms import terms_of
from recorder.memory.files import Memory

# What to do with a new fact: an event, and the ID of the stored fact that it concerns.
Judgement = tuple[str, str | None]
Judge = Callable[[str, Mapping[str, str]], Judgement]


@dataclass(frozen=True)
class FactChange:
    id: str
    text: str
    event: str
    old_memory: str | None = None


@dataclass(frozen=True)
class _Fact:
    who: str
    # "likes", "name", "favourite colour"…, or "" if it has no known wording.
    topic: str
    is_single: bool
    is_denial: bool
    words: frozenset[str]


def apply_facts(memory: Memory, group: str, facts: Iterable[str], judge: Judge) -> list[FactChange]:
    events = []
    for fact in facts:
        stored = memory.file(group).values
        event, key = judge(fact, stored)
        if key is not None and event == "NONE":
            events.append(FactChange(key, stored[key], event))
        elif key is not None and event == "UPDATE":
            memory.set(group, key, fact)
            events.append(FactChange(key, fact, event, stored[key]))
        else:
            number = memory.file(group).next_number()
            memory.set(group, number, fact)
            if key is not None and event == "DELETE":
                memory.remove(group, key)
                events.append(FactChange(key, stored[key], event, stored[key]))
            events.append(FactChange(number, fact, "ADD"))
    return events


def final_word(facts: Iterable[str]) -> list[str]:
    """Facts that the conversation itself corrected are left out, so that a replay changes nothing."""
    scratch = Memory()
    apply_facts(scratch, "scratch", facts, judge_by_rules)
    return list(scratch.file("scratch").values.values())


def judge_by_rules(text: str, stored: Mapping[str, str]) -> Judgement:
    verdicts = [(_between(old, text), key) for key, old in stored.items()]
    return next(
        (verdict for event in ("NONE", "DELETE", "UPDATE") for verdict in verdicts if verdict[0] == event),
        ("ADD", None),
    )


def _between(old_text: str, new_text: str) -> str:
    if wording(old_text) == wording(new_text):
        return "NONE"
    old, new = _read(old_text), _read(new_text)
    if (old.who, old.topic) != (new.who, new.topic) or not old.words or not new.words:
        return ""
    if old.is_denial != new.is_denial:
        # Liking running does not contradict disliking running in the rain.
        return "DELETE" if new.words <= old.words else ""
    if new.words == old.words or (new.words < old.words and not new.is_single):
        return "NONE"
    return "UPDATE" if new.is_single or (old.words < new.words and (old.topic or len(old.words) > 1)) else ""


@cache
def _wordings() -> list[tuple[str, re.Pattern[str]]]:
    """Each wording as a pattern, the most specific first."""
    templates = [pair for language in LANGUAGES for pair in table(language, "fact_wording").items()]
    fixed = [(name, re.split(r"\{\w*\}", fold(template))) for name, template in templates]
    fixed.sort(key=lambda pair: -len("".join(pair[1])))
    return [(name, re.compile("(.+)".join(map(re.escape, parts)))) for name, parts in fixed if "".join(parts)]


@lru_cache(maxsize=4096)
def _read(text: str) -> _Fact:
    speaker = re.match(r"([^:]{1,30}): ?(.+)", fold(text))
    who, said = speaker.groups() if speaker else ("", fold(text))
    name, value = next(((name, match[1]) for name, form in _wordings() if (match := form.fullmatch(said))), ("", said))
    groups = lists("fact_groups")
    topic = next((group for group in ("likes", "uses") if name in groups[group]), name)
    if name == "favourite":
        subject, *rest = re.split(form("is"), value, maxsplit=1)
        subject = re.sub(rf"(?: (?:{'|'.join(groups['nowadays'])}))+$", "", subject.strip())
        topic, value = f"{name} {subject}", "".join(rest) or value
    terms = terms_of(value)
    return _Fact(
        who,
        topic,
        name in groups["single"],
        terms.negated != (name in groups["denials"]),
        terms.words or frozenset([value]),
    )
