"""The git merge driver. Git passes three temporary files and the real path, and reads the result from ours."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from recorder.document.progress import Progress
from recorder.document.promises import Version
from recorder.errors import RecorderError
from recorder.git.archives import merge_archives
from recorder.git.sides import merge_with_git
from recorder.language.messages import tr
from recorder.storage.files import read_text
from recorder.storage.ids import highest_elsewhere
from recorder.storage.locate import locate
from recorder.text.markdown import conflict_line


def merge_files(base: str, ours: str, theirs: str, name: str, warn: Callable[[str], None]) -> int:
    try:
        merged = _merged(name, *(read_text(Path(path)) or "" for path in (base, ours, theirs)))
    except Exception as error:
        # Without a result git would keep only our side, with no markers, so even a bug must fall back.
        warn(tr("merging {} by lines instead: {}", name, error))
        return min(
            1, subprocess.call(["git", "merge-file", "-L", "ours", "-L", "base", "-L", "theirs", ours, base, theirs])
        )
    Path(ours).write_bytes(merged.encode())
    return 1 if conflict_line(merged) else 0


def _merged(name: str, base: str, ours: str, theirs: str) -> str:
    if conflict_line(ours) or conflict_line(theirs):
        raise RecorderError(tr("one side already has conflict markers"))
    if name.endswith(".archive.md"):
        return merge_archives(ours, theirs)
    if Progress(ours).is_foreign or Progress(theirs).is_foreign:
        raise RecorderError(tr("one side has none of recorder's sections"))
    location = locate(Path.cwd(), name)
    # Git has not touched the working copy yet, so the archive there is ours.
    our_version = Version(ours, read_text(location.archive))
    return merge_with_git(location, base, our_version, theirs, highest_elsewhere(location, dry_run=True))
