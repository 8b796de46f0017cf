"""The lines of our output that several commands print, or that must be known again when a conversation repeats them."""

RECORDED = "🧾 Progress recorded in {file}."
UPDATED_FILE = "Updated {file}."
ARCHIVED = "🗄️ Archived {notes} Notes and {done} Done to {file}."
UNRESOLVED = "Unresolved Needs-Confirmation notes among them: {count}."
DRY_RUN = "Dry run: nothing was written."
NOTHING_SAID = "Nothing recorded: the text held nothing that surely lasts."
NOTHING_NEW = "Nothing recorded: {file} already has all of this."
GAVE_NOTHING = "Lines or sentences that gave nothing: {count}. `recorder record --explain` names them."
RECAP_LEFT_OUT = "_Entries left out: {count}. For those and the archive, run `recorder list` or `recorder search`._"
RELATED = "Does that finish, replace or repeat one of these? If so, record the line under it. If not, do nothing."
TIDY_HINT = (
    "These are only suspicions. If one is right, record the line under it. If it still holds, record `Confirmed: REF`."
)
RECAP_TITLE = "# Project memory: {name}"
COLUMNS = "Ref Kind Date Text"
NOTHING_CHANGED = "Nothing changed."

# What a change may have done, as its row says it.
ACTIONS = (
    *("added", "updated", "started", "closed", "flagged", "skipped", "repaired", "dropped", "confirmed", "undone"),
    *(
        "reopened",
        "blocked",
        "ticked",
        "superseded",
        "merged",
        "archived",
        "asked",
        "resolved",
        "cancelled",
        "restored",
        "numbered",
        "folded",
    ),
)
NO_FULL_TEXT = (
    "This Python's SQLite lacks FTS5, so entries cannot be found by their words. Install recorder with a Python "
    "that has it, such as one from python.org."
)
HAS_ENDED = "it has ended; `Reopened: REF why` brings it back"
