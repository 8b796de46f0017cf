"""The rules in an agent's instruction file, such as CLAUDE.md. What only describes the project is left out."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from recorder.deltas.speech import prepared, without_private
from recorder.language import fold, lists
from recorder.language.lexicon import lexicon
from recorder.model import LONGEST_TEXT, Kind, Statement, Turn
from recorder.parser.clauses import Clause, read_sentences
from recorder.parser.layout import Block, Shape, read_parts
from recorder.parser.wording import plain, tidy
from recorder.text.cleaning import shorten

_FRONT_MATTER = r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)"
# Read by pattern, because these files are often not valid YAML: `globs: **/*.ts` has no quotes.
_GLOBS = r"(?m)^(?:globs|paths|applyTo) *:(.*(?:\n *- .*)*)"
_GLOB = r"""(?:\{[^{}]*\}|\[\w+\]|[^\s,"'\[\]])+"""
_OUR_BLOCK = r"(?s)<!-- >>> recorder.*?<!-- <<< recorder -->"


def rules_in(text: str, folder_scope: str, warn: Callable[[str], object]) -> list[Statement]:
    """`folder_scope` holds where the file gives no globs of its own."""
    text = without_private(prepared(Turn(re.sub(_OUR_BLOCK, "", text))), warn).text
    front = re.match(_FRONT_MATTER, text, re.DOTALL)
    scope = (_scope_in(front[1]) if front else "") or folder_scope
    blocks = [block for part in read_parts(text[front.end() if front else 0 :], 1) for block in part]
    fields = {"scope": scope} if scope else {}
    return [
        Statement(Kind.PINNED, shorten(rule, LONGEST_TEXT), line, fields=fields, is_exact=True)
        for line, rule in _rules_among(blocks)
    ]


def _scope_in(front_matter: str) -> str:
    listed = re.search(_GLOBS, front_matter)
    if not listed or re.search(r"(?m)^alwaysApply *: *true", front_matter):
        return ""
    globs = [glob for glob in re.findall(_GLOB, listed[1]) if glob != "-"]
    if {"*", "**", "**/*"} & set(globs):
        return ""
    # A bare folder's name would not be read back as a path.
    return ", ".join(glob if re.search(r"[/*.]", glob) else f"{glob}/" for glob in globs)


def _rules_among(blocks: list[Block]) -> Iterator[tuple[int, str]]:
    """An item is one rule, with its reason. A paragraph may mix rules with description."""
    lead = ""
    for block in blocks:
        text = plain(block.text) if block.shape in (Shape.ITEM, Shape.PARAGRAPH) else ""
        if lead and block.shape is Shape.ITEM:
            yield block.line, tidy(f"{lead} {text}", exact=True)
            continue
        lead = ""
        sentences = [sentence for sentence in read_sentences(text, lexicon()) if sentence and _binds(text, sentence)]
        if sentences and text.endswith((":", "：")):
            # "Never commit:" binds through the list below it.
            opening = text[sentences[-1][0].start :]
            yield from ((item.line, tidy(f"{opening} {plain(item.text)}", exact=True)) for item in block.children)
            lead = opening if block.shape is Shape.PARAGRAPH else ""
            continue
        if sentences and block.shape is Shape.ITEM:
            yield block.line, tidy(text, exact=True)
        else:
            yield from (
                (block.line, tidy(text[sentence[0].start : sentence[-1].end], exact=True)) for sentence in sentences
            )
        yield from _rules_among(block.children)


def _binds(text: str, sentence: list[Clause]) -> bool:
    """In such a file any order is a lasting one: "Use pnpm", "Tests must pass"."""
    words = lists("rule_files")
    said = fold(text[sentence[0].start : sentence[-1].end])
    # "It never expires" describes.
    said = re.sub(r"\b(?:never|always) \w+[^\Ws]s\b", "", said)
    if sentence[-1].mark == "?":
        return False
    if any(re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", said) for word in words["binding"]):
        return True
    openings = [sentence[0]] + [clause for before, clause in pairwise(sentence) if _leads_in(before)]
    return any(_is_order(clause) for clause in openings)


def _leads_in(clause: Clause) -> bool:
    return clause.mark == ":" or "condition" in clause or clause.tokens[0].text in lists("rule_files")["leading"]


def _is_order(clause: Clause) -> bool:
    """ "Build: npm run build" and "Test files are in spec/" open with a noun."""
    first, *rest = clause.tokens
    if first.text in lists("rule_files")["ordering"]:
        return bool(rest) or len(first.text) > 8
    is_verb = not first.tags.isdisjoint(("@verb", "@plain_verb")) and first.tags.isdisjoint(("@past", "@finite"))
    return is_verb and len(rest) > 1 and not any("@finite" in token.tags for token in rest[:3])
