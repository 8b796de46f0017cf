"""The commands that a line of shell would run. Nothing is executed or expanded."""

import re
import shlex
from itertools import pairwise

Command = list[str]

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell")
# They run the words after them. Each is listed with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "exec", "time", "nohup", "if", "then", "else", "elif", "while", "until", "do"), ""),
    **dict.fromkeys(("{", "!", "bunx", "uvx"), ""),
    "sudo": "-u -g -h -C -D",
    "env": "-u -C",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-I -n -P -d -L",
    "npx": "-p --package",
}
_RUNNERS = (
    "uv run",
    "poetry run",
    "pipenv run",
    "pnpm exec",
    "pnpm dlx",
    "npm exec",
    "bundle exec",
    "pnpm",
    "yarn",
    "python -m",
    "python3 -m",
)
_HERE_DOCUMENT = r"""(?ms)(<<-? ?\\?(['"]?)(\w+)\2[^\n]*\n)(.*?)^\t*\3$"""
_OPERATORS = ";&|()<>\n`"
# A comment, an array, a test, and a pattern of `case`. Their words are not run.
_NO_COMMAND = (
    r"""(?m)(?:^|(?<=\s))#[^\n'"]*$|^\s*#.*|(?<==)\([^()$]*\)|\[\[ .*? \]\]|(?:^|(?<= in )|(?<=;;)) *[\w|*.-]+\)"""
)
# There `$(…)` still runs.
_IN_DOUBLE_QUOTES = r"""'[^']*'|"((?:\\.|[^"\\])*)\""""
_DEEPEST = 4


def commands_in(line: str, depth: int = 0) -> list[Command]:
    """`sudo make` gives both itself and `make`."""
    commands = []
    for here in re.finditer(_HERE_DOCUMENT, line):
        opening = line[: here.start()].rpartition("\n")[2].split()
        if opening and opening[-1] in _SHELLS and depth < _DEEPEST:
            commands += commands_in(here[4], depth + 1)
    line = re.sub(_HERE_DOCUMENT, r"\1", line).replace("\\\n", " ")
    for quoted in re.findall(_IN_DOUBLE_QUOTES, line):
        for script in re.findall(r"(?<!\\)\$\(([^()]*)\)", quoted):
            commands += commands_in(script, depth + 1)
    for words in _simple_commands(line):
        while words:
            words = [words[0].rpartition("/")[2] if "=" not in words[0] else words[0], *words[1:]]
            commands.append(words)
            if depth < _DEEPEST and (script := _script_of(words)):
                commands += commands_in(script, depth + 1)
            words = _wrapped_by(words)
    return commands


def runs(command: Command, forbidden: str) -> bool:
    """Whether it has the forbidden program, options and first arguments. A * stands for anything."""
    program, *wanted = forbidden.split()
    # npx takes a version, as in prisma@latest.
    if not any(_fits(name, program.rpartition("/")[2]) for name in (command[0], command[0].partition("@")[0])):
        return False
    options = [word for word in wanted if word.startswith("-")]
    arguments = [word for word in wanted if word not in options]
    return all(_has_option(command[1:], option) for option in options) and _opens_with(command[1:], arguments)


def commits_among(commands: list[Command]) -> list[Command]:
    return [words for words in commands if words[0] == "git" and "commit" in words]


def message_files_of(commands: list[Command]) -> list[str]:
    """The files from which `git commit` would take its message."""
    commits = map(" ".join, commits_among(commands))
    return [name for commit in commits for name in re.findall(r" (?:-[a-z]*F ?|--file[ =])(\S+)", commit)]


def _has_option(words: Command, option: str) -> bool:
    """-rf is also -fr, and -r -f."""
    letters = "".join(word[1:] for word in words if re.fullmatch(r"-[A-Za-z]{1,4}", word))
    if re.fullmatch(r"-[A-Za-z]{1,3}", option) and set(option[1:]) <= set(letters):
        return True
    return any(_fits(word, option) or _fits(word.partition("=")[0], option) for word in words)


def _opens_with(words: Command, arguments: list[str]) -> bool:
    """`git -C x stash` opens with stash, and `git grep stash` does not."""
    if not arguments:
        return True
    if arguments[0] == "*":
        return any(_opens_with(words[start:], arguments[1:]) for start in range(len(words) + 1))
    for number, word in enumerate(words):
        if _fits(word, arguments[0]):
            return _opens_with(words[number + 1 :], arguments[1:])
        may_be_an_options_value = number and words[number - 1].startswith("-")
        if not word.startswith("-") and not may_be_an_options_value:
            break
    return False


def _fits(word: str, pattern: str) -> bool:
    return (
        bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), word)) if "*" in pattern else word == pattern
    )


def _simple_commands(line: str) -> list[Command]:
    lexer = shlex.shlex(re.sub(_NO_COMMAND, "", line), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[Command] = [[]]
    try:
        for word in lexer:
            if not word or word.strip(_OPERATORS):
                commands[-1].append(word)
            elif "<" in word or ">" in word:
                # What is read or written is no program, nor one of the command's own words.
                commands.insert(-1, [">" if ">" in word else "<", next(lexer, "")])
            else:
                commands.append([])
    except ValueError:
        # The shell would refuse the unclosed quotation too.
        return []
    return [words for words in commands if words]


def _script_of(words: Command) -> str:
    if words[0] == "eval":
        return " ".join(words[1:])
    if words[0] in _SHELLS:
        for option, script in pairwise(words[1:]):
            if re.fullmatch(r"-[a-z]*c|-Command", option):
                return script
    return ""


def _wrapped_by(words: Command) -> Command:
    if re.match(r"\w+=", words[0]):
        return words[1:]
    if words[0] == "find" and "-exec" in words:
        return words[words.index("-exec") + 1 :]
    for runner in map(str.split, _RUNNERS):
        if words[: len(runner)] == runner:
            return words[len(runner) :]
    if words[0] not in _WRAPPERS or words[:2] == ["command", "-v"]:
        return []
    rest = words[1:]
    while rest and re.match(r"-|\d", rest[0]):
        rest = rest[2:] if rest[0] in _WRAPPERS[words[0]].split() else rest[1:]
    return rest
