"""Our block in someone else's file. Its first mark says what else was added, so removing it restores the bytes."""

import re
from typing import NamedTuple

from recorder.text.cleaning import newline_of


class MarkedBlock(NamedTuple):
    # What opens and closes a comment in such a file.
    opening: str
    closing: str = ""

    def find(self, text: str) -> re.Match[str] | None:
        opening, closing = re.escape(self.opening), re.escape(self.closing)
        first_line = rf"{opening}>>> recorder(?P<added>| \(new file\)| \(new line\)){closing}\r?\n"
        return re.search(rf"(?s){first_line}(?P<body>.*?){opening}<<< recorder{closing}(?:\r?\n)?", text)

    def around(self, body: str, added: str = "") -> str:
        return f"{self.opening}>>> recorder{added}{self.closing}\n{body}{self.opening}<<< recorder{self.closing}\n"

    def put_into(self, text: str | None, body: str) -> str:
        """In the place of the old block, else at the end. None stands for no file."""
        if text is None:
            return self.around(body, " (new file)")
        newline = newline_of(text)
        if old := self.find(text):
            return text[: old.start()] + self.around(body, old["added"]).replace("\n", newline) + text[old.end() :]
        if text and not text.endswith("\n"):
            return text + newline + self.around(body, " (new line)").replace("\n", newline)
        return text + self.around(body).replace("\n", newline)

    def taken_from(self, text: str) -> str | None:
        """None if the file was created for the block, and has nothing else."""
        if not (block := self.find(text)):
            return text
        before, after = text[: block.start()], text[block.end() :]
        if block["added"] == " (new line)" and not after:
            before = before.removesuffix("\n").removesuffix("\r")
        is_empty = before + after in ("", "#!/bin/sh\n")
        return None if block["added"] == " (new file)" and is_empty else before + after


IN_SCRIPTS = MarkedBlock("# ")
IN_MARKDOWN = MarkedBlock("<!-- ", " -->")
