"""Finding the entry that a REF names."""

from recorder.document.archive import Archive
from recorder.document.entry import Entry, Fate, describe
from recorder.document.fields import is_pending_handle
from recorder.document.migration import former_refs
from recorder.document.progress import Progress
from recorder.errors import RecorderError
from recorder.kinds import KIND_NAMES, Kind
from recorder.language.messages import tr


def _spelt(ref: str | int) -> tuple[str, int | None]:
    wanted = str(ref).strip(" []").removeprefix("#").lower()
    return wanted, int(wanted) if wanted.isdecimal() and len(wanted) < 10 else None


def _named(entries: list[Entry], ref: str | int) -> list[Entry]:
    wanted, number = _spelt(ref)
    if number is not None:
        numbered = [entry for entry in entries if entry.id == number]
        return [entry for entry in numbered if entry.ref == str(number)] or numbered
    return [entry for entry in entries if wanted and wanted in _names_of(entry)]


def id_of(entry: Entry) -> tuple[int | None]:
    return (entry.id,)


def _names_of(entry: Entry) -> set[str]:
    return {entry.ref.lower(), entry.label.lower(), entry.first_ref}


def live(progress: Progress, ref: str | int) -> Entry | None:
    wanted, number = _spelt(ref)
    found = _named(progress.having(_names_of, wanted) if number is None else progress.having(id_of, number), ref)
    if number is None and not found:
        found = progress.having(former_refs, wanted)[:1]
    if len({entry.verbatim for entry in found}) > 1:
        raise RecorderError(tr("{} is ambiguous; `recorder check --fix` renumbers one:", ref) + _candidates(found))
    return found[0] if found else None


def set_aside(progress: Progress, ref: str | int) -> Entry | None:
    """A line of a legend, or one that is out of scope."""
    wanted = _spelt(ref)[0]
    asides = (entry for section in progress.sections for entry in section.asides)
    return next((entry for entry in asides if wanted in (entry.ref.lower(), *former_refs(entry))), None)


def archived(archive: Archive, ref: str | int) -> list[Entry]:
    """Every line of the archive that the REF names, oldest first."""
    wanted, number = _spelt(ref)
    if is_pending_handle(wanted) and wanted not in archive.old:
        return []
    if number is None:
        return _named(archive.entries, ref) or [entry for entry in archive.entries if wanted in former_refs(entry)]
    return _named(list(archive.containing(str(number)))[::-1], ref) if number in archive.ids else []


def forms_of(archive: Archive, ref: str, with_what_it_replaced: bool = False) -> list[Entry]:
    """Every line of an entry in the archive, oldest first. A wording that had another REF points to the next."""
    refs, forms = {ref}, []
    # Reading the whole of a large archive takes long.
    lines = archive.entries if "→" in archive.old else archived(archive, ref)
    for old in reversed(lines):
        leads_to_it = old.retired is Fate.EDITED or (with_what_it_replaced and old.retired is Fate.DROPPED)
        if old.ref in refs or (leads_to_it and old.successor in refs):
            refs.add(old.ref)
            forms.append(old)
    return forms[::-1]


def last_form(archive: Archive, ref: str | int) -> Entry | None:
    """An entry as it was when it left the record."""
    lines = archived(archive, ref)
    return next((entry for entry in reversed(lines) if not entry.retired), lines[-1] if lines else None)


def find(progress: Progress, archive: Archive, ref: str | int, among: tuple[Kind, ...] = tuple(Kind)) -> Entry:
    """A live entry of one of these kinds, or an error that says what to do."""
    found = live(progress, ref)
    if found and found.kind not in among:
        raise RecorderError(tr("{} is not a {} entry.", describe(found), "/".join(KIND_NAMES[kind] for kind in among)))
    if found:
        return found
    if aside := set_aside(progress, ref):
        raise RecorderError(tr('Line {} is not read as a task: it stands under "{}".', aside.line, aside.under))
    if gone := last_form(archive, ref):
        if gone.label and not gone.retired:
            raise RecorderError(
                tr(
                    "{} is finished and archived. `recorder edit {} --state open` brings it back.",
                    describe(gone),
                    gone.ref,
                )
            )
        if gone.label:
            raise RecorderError(
                tr(
                    "{} is archived ({}). `recorder edit {} --state open` brings it back.",
                    describe(gone),
                    gone.retired,
                    gone.ref,
                )
            )
        raise RecorderError(tr("{} is archived. `recorder show {}` says more.", describe(gone), gone.ref))
    nearest = _nearest([entry for entry in progress.entries if entry.kind in among], *_spelt(ref))
    hint = tr(" The nearest are:") + _candidates(nearest) if nearest else tr(" `recorder list` shows what there is.")
    raise RecorderError(tr("No entry in the record has the ID or ref {}.{}", ref, hint))


def standing(progress: Progress, archive: Archive, ref: str | int) -> Entry:
    """An entry that still holds, in either file."""
    found = live(progress, ref) or last_form(archive, ref)
    return found if found and not found.retired else find(progress, archive, ref)


def _candidates(entries: list[Entry]) -> str:
    return "".join(tr("\n  {}  {} (line {})", entry.ref, describe(entry), entry.line) for entry in entries)


def _nearest(entries: list[Entry], wanted: str, number: int | None) -> list[Entry]:
    if number is not None:
        numbered = (entry for entry in entries if entry.id is not None)
        return sorted(numbered, key=lambda entry: abs((entry.id or 0) - number))[:3]
    from rapidfuzz.fuzz import partial_ratio, ratio

    def likeness(entry: Entry) -> float:
        return max(ratio(wanted, entry.ref), partial_ratio(wanted, entry.text.lower()))

    return sorted(entries, key=likeness, reverse=True)[:3]
