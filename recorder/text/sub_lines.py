"""The marks that open a sub-line: the box of a step, or the date of a remark."""

from recorder.text.regex import regex

BOX = regex(r"\\?\[([ xX])\\?\] ")
REMARK = regex(r"(\d{4}-\d\d-\d\d): ")


def undated(detail: str) -> str:
    """A sub-line's own words."""
    mark = REMARK.match(detail) or BOX.match(detail)
    return detail[mark.end() :] if mark else detail
