"""Telling code, logs and stack traces from prose, and what of them is worth keeping."""

import re
from collections.abc import Sequence

from recorder.text.cleaning import CHINESE, one_line, shorten
from recorder.text.regex import regex

_LOG_LINES_KEPT = 10


def _any_of(*patterns: str) -> re.Pattern[str]:
    return regex("|".join(patterns))


_FRAME = _any_of(
    r"at (?:new |async )?\S+(?: \(|:\d|\(\S*[:)])",
    r'File ".*", line \d|Traceback \(most|goroutine \d|\S+\s+@\s+\S+:\d+',
)
_ERROR = _any_of(
    r"(?:Uncaught (?:\(in promise\) )?|\(node:\d+\) |Caused by: |Exception in thread \S+ )?"
    r"[\w.$]*(?:Error|Exception|\wWarning)\b(?: \[\w+\])?:",
    "panic:",
)
_LOG = _any_of(
    # A time, unless a speaker follows it, or a level.
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d\S*\s+(?![\w ]{1,20}[:：] (?![A-Z]{4}))",
    r"\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAILED|PASSED)\b[\]: ]|\[[a-z]+[:/][\w:/-]+\]|[a-z]+: \[[a-z]+\] ",
    # Compilers, package managers, test runners and training loops.
    r"(?:error|warning|fatal)(?:\[\w+\]| [A-Z]{1,3}\d+)?: |[\w./\\-]+\.\w+(?::\d+:? |[:(]\d+[:,]\d+)|E {3}",
    r"npm (?:ERR|WARN|warn|error)|(?:Compiling|Finished|Downloading) \S+ (?:v\d|target)|make(?:\[\d\])?: ",
    r"\d+ (?:passed|failed)\b|(?:Epoch|step) \d+\W.*[|%]",
    # Mail programs.
    r"-{4,} ?(?:Forwarded|Original)|X-[A-Z][\w-]+: ",
)
_CODE_START = _any_of(
    # Tags, comments, prompts, diffs and trees.
    r"</?[A-Za-z][\w.:-]*(?:>|\s+[\w:@-]+=|\s*/?>|$)|!\[[^\]]*\]\(\S+$|DOM Path:",
    r"//|/\*|\*/|\* @\w+ [a-z{]\w* [^a-z]|#include|#!/|\$ \w|>>> ",
    r"@@ |[<=>]{7}|(?:> ){6}|diff --git|(?:\+\+\+|---) [ab]/|\d+ ?\|\s|\|\s{2}|[│├└⎿]",
    # Brackets, declarations, assignments, calls and queries.
    r"""[\])}]|\{[\s"\[/]|\{$|"[\w-]+": """,
    r"""import [\w{*].*(?:from ['"]|;$)|import [\w.]+$|from [\w.]+ import """,
    r"(?:def|fn|func|function) \w+\(|class \w+[(:]|(?:const|let|var) \w+ ?[=:]",
    r"(?:export|public|private) (?:default|const|class|function|static|void|async)",
    r"[a-z_][\w.\[\]-]* ?[-+*:]?= ?[^\s=]\S*(?: [-+*/] \S+)*$|[a-z_][\w.]*\(.*\)[;:]?$",
    r"(?:if|for|while|elif|with) .*[()=\[].*[:{]$",
    r"(?:SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER) .*(?:FROM|INTO|SET|TABLE)",
    # Commands and paths.
    r"(?:git|npm|npx|pnpm|pip|docker|kubectl|cargo|sudo|cd|curl|pytest) (?:[a-z]+ )?(?:-|\S+$)|[A-Za-z]:[\\/]\S+$",
)
_TAG_AS_SUBJECT = regex(r"<[\w.-]+ ?/?>[^<>={}]*?(?:(?:[A-Za-z']+[,.]? ){3}|[\u3400-\u9fff]{4})[^<>={}]*$")
_SYMBOLS = regex(r"[{}=;<>\\|$_]")
_CODE_END = regex(r"(?:[{(\[]|\);|\};?|=>|/>|\w>|[=(].*;|^[\w-]+: \S+;)$")


def is_machine(line: str) -> bool:
    """Whether a line outside any fence is code or a program's output."""
    line = line.strip()[:400]
    if _FRAME.match(line) or _LOG.match(line) or _ERROR.match(line):
        return True
    if _TAG_AS_SUBJECT.match(line):
        return False
    if len(_SYMBOLS.findall(re.sub(r"`[^`]*`|https?://\S+", "", line))) * 6 > len(line) > 8:
        return True
    bare = re.sub(r"`[^`]*`|\"[^\"]*\"", "", line)
    if _CODE_START.match(line):
        return line.startswith(("/", "*", "import")) or line[0].isdigit() or len(CHINESE.findall(bare)) < 4
    return not CHINESE.search(bare) and bool(_CODE_END.search(bare)) and not re.search(r"(?:[A-Za-z]+,? ){5}", bare)


def is_trace_line(line: str) -> bool:
    return bool(_FRAME.match(line.strip()))


def is_prose(lines: Sequence[str]) -> bool:
    """Whether a fence without a language was used only to set prose apart."""
    text = "".join("".join(lines).split())
    return "。" in text and len(CHINESE.findall(text)) > len(text) / 2 and not any(map(is_machine, lines))


def worth_keeping(lines: Sequence[str]) -> list[str]:
    """A stack trace's error message, a log's last lines, and nothing of code."""
    lines = [shorten(one_line(line), 130) for line in lines if line.strip()]
    errors = [line for line in lines if _ERROR.match(line)]
    if any(map(_FRAME.match, lines)):
        return errors[-1:] if lines[0].startswith("Traceback") else errors[:1]
    if sum(bool(_LOG.match(line)) for line in lines) * 2 >= len(lines):
        return lines[-_LOG_LINES_KEPT:]
    return errors[:1]
