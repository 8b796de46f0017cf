"""Runs recorder with a fault at its Nth file operation: `python faults.py kill|full|edit N ARGUMENTS…`."""

import errno
import os
import sys

from recorder.__main__ import main

FAULT, STEP = sys.argv[1], int(sys.argv[2])
steps = 0


def with_fault(operation):
    def run(*arguments):
        global steps
        steps += 1
        if steps == STEP and FAULT == "kill":
            os._exit(137)
        if steps == STEP and FAULT == "full":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if steps == STEP and FAULT == "edit":
            with open("progress.md", "rb+") as file:
                text = file.read().replace(b"## Pinned\n", b"## Pinned\n- typed by hand\n")
                file.seek(0)
                file.write(text)
        return operation(*arguments)

    return run


os.fsync, os.replace = with_fault(os.fsync), with_fault(os.replace)
del sys.argv[1:3]
main()
