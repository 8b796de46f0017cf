"""Applying a pending file to the record. The record may have moved on since the file was written."""

from dataclasses import replace

from recorder.document import lookup
from recorder.document.archive import Archive
from recorder.document.draft import Draft
from recorder.document.entry import Entry, Fate, quoted
from recorder.document.entry_writer import sub_line
from recorder.document.fields import FIELDS
from recorder.document.links import question_on_close_call
from recorder.document.masks import without_words_of
from recorder.document.order import circle_through
from recorder.document.progress import Progress
from recorder.document.refs import unused_ref
from recorder.kinds import ASKS_TO_DROP, ASKS_TO_EDIT, OPEN, PROTECTED, TASKS, Kind
from recorder.language import wording
from recorder.language.messages import in_language
from recorder.merger.index import LiveIndex
from recorder.merger.two_versions import Clash, finisher, join, note_on_late_change, question_on_disagreement
from recorder.pending.differences import Difference, substance_of
from recorder.pending.files import PendingFile, is_tombstone
from recorder.pending.rivals import rivals_in

# After these, the entry went on in another form.
_NO_ENDING = (Fate.EDITED, Fate.REOPENED)


class Applier:
    def __init__(self, draft: Draft) -> None:
        self._start_from(draft)

    def _start_from(self, draft: Draft) -> None:
        self.draft = draft
        self._binding = LiveIndex(draft.progress, PROTECTED)
        # What has gone to the archive since, by first REF. The archive itself finds only its old lines.
        self._retired: dict[str, Entry] = {}

    @property
    def texts(self) -> tuple[str, str]:
        draft = self.draft
        if draft.archive.added:
            draft.progress.point_to(draft.archive_name)
        return str(draft.progress), draft.archive.text(draft.project_name, draft.today)

    def catch_up(self) -> None:
        """Let the archive find its new lines too."""
        if self.draft.archive.added:
            self._read_again(*self.texts)

    def _read_again(self, text: str, archive_text: str) -> None:
        progress = Progress(text, self.draft.progress.language)
        archive = Archive(archive_text, progress.language, progress.newline)
        self._start_from(replace(self.draft, progress=progress, archive=archive))

    def apply(self, file: PendingFile) -> None:
        self._file, self._unretired = file, [old for old in file.retired if not is_tombstone(old)]
        for difference in file.differences:
            self._apply(difference)
        # These are about entries that were archived already, or that came and went within the one write.
        for old in self._unretired:
            self._retire(self._gone(old.first_ref), old)
        for tombstone in filter(is_tombstone, file.retired):
            self._forget(tombstone)
        progress = self.draft.progress
        for ref in file.confirmed:
            self.draft.archive.append_comment("confirmed", [file.date, ref])
        if file.merged:
            progress.set_comment("merged", list(dict.fromkeys(progress.comment("merged") + file.merged)))
        self._ask_about_circles(file)
        self._ask_about_rivals(file)

    def _ask_about_circles(self, file: PendingFile) -> None:
        for _, after in file.differences:
            task = _live(self.draft.progress, after.first_ref) if after and "after" in after.fields else None
            if task and (circle := circle_through(self.draft, task)):
                question = Entry(Kind.NEEDS_CONFIRMATION, circle, fields={"about": task.handle})
                self._ask(question, f"{task.first_ref} circle")

    def _ask_about_rivals(self, file: PendingFile) -> None:
        progress = self.draft.progress
        for new, other in rivals_in(progress, self._binding, file.differences):
            if other.first_ref in file.beside:
                continue
            if new.kind in OPEN:
                question = question_on_close_call(progress.language, other, new)
            else:
                question = question_on_disagreement(other, new, progress.language)
            self._ask(question, "".join(sorted([new.first_ref, other.first_ref])))

    def _apply(self, difference: Difference) -> None:
        before, after = difference
        ref = difference.entry.first_ref
        retired = [old for old in self._unretired if _is_a_form_of(old, difference.entry)]
        self._unretired = [old for old in self._unretired if old not in retired]
        current = _live(self.draft.progress, ref)
        gone = None if current else self._gone(ref)
        if gone and is_tombstone(gone):
            return
        if not after:
            if not self._remove(difference.entry, current, gone, retired):
                return
        elif current:
            self._change(before, after, current)
        elif gone and gone.retired is Fate.DROPPED and difference.action == "finished":
            # Finished work stands.
            self._retire(gone, replace(gone, retired=Fate.REOPENED, retired_on=self._file.date, retired_why=""))
            self._ask_to_drop(self._bring_back(after, gone), gone.retired_why)
            gone = None
        elif gone and not _comes_back(gone, retired):
            self._keep_late_change(before, after, gone)
            return
        else:
            self._bring_back(after, gone)
        for old in retired:
            self._retire(current or gone, old)

    def _remove(self, before: Entry, current: Entry | None, gone: Entry | None, retired: list[Entry]) -> bool:
        """Whether its lines go to the archive. An entry that has changed since stays, and the owner is asked."""
        if not current:
            # Two branches may have dropped it, each for its own reason.
            return not gone or not gone.retired or any(old.retired_why != gone.retired_why for old in retired)
        if current.kind is Kind.NEEDS_CONFIRMATION or substance_of(current) == substance_of(before):
            self.draft.progress.remove(current)
            return True
        self._ask_to_drop(current, retired[-1].retired_why if retired else "")
        return False

    def _ask_to_drop(self, entry: Entry, why: str) -> None:
        reason = ": ".join(filter(None, (in_language(self.draft.progress.language, "another branch dropped it"), why)))
        text = self.draft.note_text("lift" if entry.kind is Kind.PINNED else "is_it_dead", old=quoted(entry.text))
        fields = {"reason": quoted(reason), "about": entry.handle, "kind": ASKS_TO_DROP}
        self._ask(Entry(Kind.NEEDS_CONFIRMATION, text, fields=fields), self._file.mark + entry.first_ref)

    def _change(self, before: Entry | None, after: Entry, current: Entry) -> None:
        progress = self.draft.progress
        if before and before.said == current.said:
            if after.section == current.section:
                progress.restore(replace(after, is_loose=current.is_loose), instead_of=current)
            else:
                progress.remove(current)
                progress.restore(after)
            return
        # Two branches may both have added it. Then what has happened to it here stands.
        first_kind = Kind.TODO if after.kind in TASKS else after.kind
        base = before or replace(after, kind=first_kind, fields={}, lines=after.lines[:1])
        is_open = Kind.DONE not in (current.kind, after.kind)
        clashes = is_open and len({base.priority, current.priority, after.priority}) == 3
        try:
            questions = join(base, current, after, progress, None)
        except Clash:
            clashes = True
            questions = join(base, current, after, progress, finisher(base, current, after) or current)
        for question in questions:
            self._ask(question, self._file.mark + current.first_ref)
        if clashes:
            self._offer_what_lost(base, current, after)

    def _offer_what_lost(self, base: Entry, current: Entry, after: Entry) -> None:
        """Each side's own changes that did not stand are kept in a question, for the owner to choose."""
        task = _live(self.draft.progress, current.first_ref) or current
        old, now = _editable_values(base), _editable_values(task)
        for number, side in enumerate((current, after)):
            lost = {
                name: value
                for name, value in _editable_values(side).items()
                if value not in (old.get(name), now.get(name))
            }
            if lost:
                text = lost.pop("text", task.text)
                reason = in_language(self.draft.progress.language, "another branch has these words for it")
                fields = lost | {"reason": reason, "about": task.handle, "kind": ASKS_TO_EDIT}
                question = Entry(
                    Kind.NEEDS_CONFIRMATION, text, fields=fields, lines=["", sub_line(side.said[0], "", "")]
                )
                self._ask(question, f"{self._file.mark} {task.first_ref} {number}")
        if task.text != current.text:
            self.draft.archive.retire(current, Fate.EDITED, "", self._file.date)

    def _bring_back(self, after: Entry, gone: Entry | None) -> Entry:
        """A task that has been given its ID since keeps it."""
        if gone and after.is_unnumbered and gone.id is not None:
            return self.draft.progress.add(replace(after, label=gone.label, stored_ref=after.label))
        return self.draft.progress.restore(after)

    def _keep_late_change(self, before: Entry | None, after: Entry, gone: Entry) -> None:
        """The entry has left progress.md. If the file only adds it, two branches have said the same."""
        has_more_to_say = not all(map(gone.has_detail, after.details))
        if after.kind in PROTECTED or not (has_more_to_say or (before and substance_of(after) != substance_of(gone))):
            return
        language, seed = self.draft.progress.language, self._file.mark + gone.first_ref
        if after.kind in TASKS:
            self._ask(note_on_late_change(before or gone, replace(after, label=gone.label), gone, language), seed)
            return
        fields = {"reason": in_language(language, "another branch has these words for it"), "kind": "Note"}
        self._ask(Entry(Kind.NEEDS_CONFIRMATION, after.text, fields=fields, lines=["", *after.lines[1:]]), seed)

    def _retire(self, own: Entry | None, old: Entry) -> None:
        """`own` is the entry as it stood here. It goes in place of the file's line, since it may have its ID by now."""
        form = own if own and wording(own.text) == wording(old.text) else old
        self.draft.archive.retire(form, old.retired, old.retired_why, old.retired_on)
        self._retired[form.first_ref] = replace(
            form, retired=old.retired, retired_why=old.retired_why, retired_on=old.retired_on
        )

    def _forget(self, tombstone: Entry) -> None:
        ref = tombstone.first_ref
        entry = _live(self.draft.progress, ref) or self._gone(ref)
        if entry and not is_tombstone(entry):
            if entry in self.draft.progress:
                self.draft.progress.remove(entry)
            self._read_again(*without_words_of(entry, *self.texts)[:2])
            if entry.label != tombstone.label:
                line = tombstone.lines[0].replace(tombstone.label, entry.label).rstrip() + f" (Ref: {ref})\n"
                tombstone = replace(tombstone, label=entry.label, stored_ref=ref, lines=[line])
        self._retire(None, tombstone)

    def _gone(self, ref: str) -> Entry | None:
        """The entry as it left progress.md."""
        last = self._retired.get(ref)
        # A long REF is always written out, so a quick look at the text can spare reading the archive.
        is_long = not ref.isdecimal() and len(ref) >= len("n-1234567")
        if not last and (not is_long or ref in self.draft.archive.old):
            last = lookup.last_form(self.draft.archive, ref)
        return last if last and last.retired not in _NO_ENDING else None

    def _ask(self, question: Entry, subject: str) -> None:
        """Its REF is made from the `subject`, so that an answer finds it on any branch, folded or not."""
        ref = unused_ref(Entry(question.kind, subject), set())
        if not _live(self.draft.progress, ref) and not self._gone(ref):
            dated = replace(question, date=self._file.date, stored_ref=ref, lines=[])
            self.draft.progress.add(dated, question.details)


def _editable_values(entry: Entry) -> dict[str, str]:
    """Evidence and waits are joined, so they never clash."""
    names = [name for name in entry.fields if FIELDS[name].allowed and name not in ("evidence", "after", "waiting")]
    priority = entry.priority if entry.kind in OPEN else ""
    values = {"text": entry.text, "priority": priority, **{name: entry.fields[name] for name in names}}
    return {name: value for name, value in values.items() if value}


def _first_ref(entry: Entry) -> list[str]:
    return [entry.first_ref]


def _live(progress: Progress, first_ref: str) -> Entry | None:
    return next(iter(progress.having(_first_ref, first_ref)), None)


def _is_a_form_of(old: Entry, entry: Entry) -> bool:
    return old.first_ref == entry.first_ref or old.verbatim == entry.verbatim


def _comes_back(gone: Entry, retired: list[Entry]) -> bool:
    """Whether the file reopens the entry, or rewords one that is only archived."""
    fates = {old.retired for old in retired}
    return Fate.REOPENED in fates or (Fate.EDITED in fates and not gone.retired and gone.kind not in TASKS)
