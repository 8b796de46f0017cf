"""The value of a Forbid field: edit, create, `some text`, run `some command`."""

import re

_ONE = r"(?:edit|create|(?:run )?`[^`]*[^`\s][^`]*`)"
FORMS = rf"{_ONE}(?:[,，、] ?{_ONE})*"
# In a rule's sub-line, it lifts the checks above it.
NOTHING = "none"
NEED_A_SCOPE = ("edit", "create")


def forbidden_in(value: str) -> list[str]:
    """Each thing that it forbids, as it is written. Empty unless the whole value has these forms."""
    return re.findall(_ONE, value) if re.fullmatch(FORMS, value) else []
