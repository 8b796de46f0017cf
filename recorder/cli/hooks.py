"""`recorder hook EVENT`: what git and agents call.

This bypasses the command-line parser, which is slow to import and exits with 2 on bad usage. An agent reads
status 2 as "keep going".
"""

import sys

AGENT_EVENTS = ("session-start", "subagent-start", "prompt", "tool", "file", "stop", "session-end")


def _warn(message: str) -> None:
    from recorder.cli.terminal import prepare_streams, warn

    prepare_streams()
    warn(message, "recorder")


def run(arguments: list[str]) -> int:
    event, *rest = arguments or [""]
    if event == "pre-commit":
        from recorder.git import idle

        if idle.nothing_to_commit_for_us():
            return 0
        from recorder.cli.listings import show_findings
        from recorder.cli.reports import show_words_of
        from recorder.cli.terminal import prepare_streams
        from recorder.git.pre_commit import pre_commit

        prepare_streams()
        return pre_commit(_warn, show_findings, show_words_of)
    if event in AGENT_EVENTS:
        from recorder.agents.hooks import answer

        answer(event)
        return 0
    if event == "plugin" and rest and rest[0] in AGENT_EVENTS:
        from recorder.agents.hooks import answer

        answer(rest[0], is_plugin=True)
        return 0
    if event == "merge" and len(rest) == 4:
        from recorder.git.merge_driver import merge_files

        return merge_files(rest[0], rest[1], rest[2], rest[3], _warn)
    print(f"recorder hook: unknown event {event!r}; run `recorder install` again.", file=sys.stderr)
    return 1 if event == "merge" else 0
