"""A rule that ends in a colon is only whole with the list or the sample below it. Agents are told one line of it."""

from recorder.model import LONGEST_TEXT
from recorder.parser.layout import Block, Shape
from recorder.parser.wording import plain, tidy
from recorder.text.cleaning import CHINESE, one_line


def completed(rule: str, below: list[Block]) -> str:
    """The rule with what is below it, in one line. "" if that is nothing, or too long for an entry."""
    is_chinese = bool(CHINESE.search(rule))
    rest = _in_one_line(below, "；" if is_chinese else "; ")
    whole = rule + ("：" if is_chinese else ": ") + rest
    return whole if rest and len(whole) <= LONGEST_TEXT else ""


def _in_one_line(blocks: list[Block], separator: str) -> str:
    parts = []
    for block in blocks:
        if block.shape is Shape.MACHINE:
            lines = (one_line(line).replace("`", "'") for line in block.parts if line.strip())
            parts.append(" ".join(f"`{line}`" for line in lines))
        elif inner := _in_one_line(block.children, separator):
            parts.append(f"{tidy(plain(block.text))} ({inner})")
        else:
            parts.append(tidy(plain(block.text)))
    return separator.join(filter(None, parts))
