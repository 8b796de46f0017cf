"""Telling whoever writes a rule what it is checked against."""

import re
from dataclasses import replace

from recorder.document.draft import Draft
from recorder.document.entry import describe
from recorder.kinds import Kind
from recorder.language import worded
from recorder.language.messages import tr
from recorder.operations.checks import checks_of
from recorder.operations.scopes import files_of
from recorder.recall.items import Item
from recorder.storage.locate import Location

_MEANT_AS_A_CHECK = worded(r"[(（].*«forbid»[:：]", re.IGNORECASE)


def explain_new_checks(draft: Draft, rules: list[Item], location: Location) -> None:
    """Say what each rule that was just written is checked against, or that it is not."""
    numbers = {change.ref: at for at, change in enumerate(draft.changes) if change.kind == Kind.PINNED}
    for entry in (entry for entry in draft.progress.entries if entry.ref in numbers and not entry.ending):
        is_meant = "forbid" in entry.fields or _MEANT_AS_A_CHECK.search(entry.text)
        # One that was there before has just had its check lifted.
        if is_meant and not entry.forbids and not entry.line:
            draft.warnings.append(
                tr(
                    "{} is not checked. Forbid takes `some text`, run `some command` or, with a Scope, edit and create",
                    describe(entry),
                )
            )
    for check in checks_of([rule for rule in rules if rule.ref in numbers], location):
        why = tr("checked: {}", check.forbid)
        if check.is_about_files:
            count = sum(bool(re.match(check.covers, name)) for name in files_of(location))
            why = tr("checked: {}; files covered today: {}", check.forbid, count)
            if not count:
                draft.warnings.append(tr("the scope of {} covers no file yet; see that it is spelt right", check.ref))
        draft.changes[numbers[check.ref]] = replace(draft.changes[numbers[check.ref]], why=why)
