"""`recorder hook EVENT`: what git and agents call.

This bypasses the command-line parser, which is slow to import and exits with 2 on bad usage. An agent reads
status 2 as "keep going".
"""

import sys

AGENT_EVENTS = ("session-start", "stop")


def run(arguments: list[str]) -> int:
    event, *rest = arguments or [""]
    if event == "pre-commit":
        from recorder.hooks import idle

        if idle.nothing_to_commit_for_us():
            return 0
        from recorder.hooks.pre_commit import pre_commit

        return pre_commit()
    if event in AGENT_EVENTS:
        from recorder.hooks.agent import answer

        answer(event)
        return 0
    if event == "merge" and len(rest) == 4:
        from recorder.hooks.merge_driver import merge_files

        return merge_files(*rest)
    print(f"recorder hook: unknown event {event!r}; run `recorder install` again.", file=sys.stderr)
    return 1 if event == "merge" else 0
