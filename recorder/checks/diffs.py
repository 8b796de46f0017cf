"""Reading what git's diffs and the agents' patches change."""

import re

from recorder.checks.checker import FileChange


def changes_in_diff(diff: str) -> list[FileChange]:
    """`diff` is from `git diff -U0 --no-renames --no-prefix`, which names each file twice in its first line."""
    changes = []
    for part in re.split(r"(?m)^diff --git ", diff)[1:]:
        head, _, body = part.partition("\n@@")
        names = head.partition("\n")[0]
        path = names[: len(names) // 2].strip('"')
        changes.append(FileChange(path, _lines(body, "+"), _lines(body, "-"), "\nnew file mode" in head))
    return changes


def changes_in_patch(patch: str) -> list[FileChange]:
    """A patch for apply_patch. Its paths stay as they are written."""
    changes = []
    parts = re.split(r"(?m)^\*\*\* (Update File|Add File|Delete File|Move to): (.+)$", patch)
    for action, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        changes.append(FileChange(path.strip(), _lines(body, "+"), _lines(body, "-"), action == "Add File"))
    return changes


def _lines(body: str, sign: str) -> str:
    return "\n".join(line[1:] for line in body.split("\n") if line.startswith(sign))
