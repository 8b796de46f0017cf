"""Wiring recorder into a coding agent, and out again."""

import json
import shlex
from contextlib import suppress
from functools import partial
from pathlib import Path

from recorder.agents import hook_settings, other_agents
from recorder.agents.gemini_policy import policy_edit, policy_file
from recorder.agents.guides import (
    CLAUDE_LOCAL,
    COMMANDS_TO_APPROVE,
    PROGRAM_KEY,
    SETTINGS,
    guide,
    hook_command,
    installed_hooks,
    launcher,
    own_script,
    without_recorder,
)
from recorder.agents.past_sessions import home_of
from recorder.language import fold, worded
from recorder.language.messages import tr
from recorder.storage.authorship import CODEX_RULES
from recorder.storage.files import Edit, read_text, save
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.text.marked_block import IN_MARKDOWN
from recorder.text.regex import regex

_MARK = "<!-- Written by `recorder install {}`; remove this line to make the file your own. -->"
_SKILLS = {"claude": ".claude", "codex": ".agents", "gemini": ".gemini"}
_SIGNS_OF_OTHERS = (".cursor", ".cursorrules", ".clinerules", ".github/copilot-instructions.md")
_WHY_CODEX_ASKS = "It can end a rule, switch capture, or reach outside the project."
_CODEX_LOCAL = ".codex/rules/recorder.local.rules"
_FILES_WITH_HOOKS = (*SETTINGS.values(), *other_agents.FILES.values())
_COMMANDS = ("record", "archive", "recap", "tidy")
# The settings cannot hold a comment, so the skill says which allow rules must outlive an uninstall.
_USERS_RULES = regex(r"<!-- recorder: allowed before (\[.*\]) -->")
_LOCAL_MARK = "local: "
_TELLS_TO_WRITE = worded("«writes»")
_INSTRUCTIONS = (
    *("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules", ".clinerules", ".clinerules/*.md", ".cursor/rules/*"),
    *(".github/copilot-instructions.md", ".claude/agents/*.md", ".claude/commands/*.md", ".claude/skills/*/SKILL.md"),
)


def agents_in_use(root: Path) -> list[str]:
    """Those that the project or the user's home shows signs of."""
    signs = {
        "claude": (root / ".claude", root / "CLAUDE.md", home_of("claude"), Path.home() / ".claude.json"),
        "codex": (root / ".codex", home_of("codex")),
        "gemini": (root / ".gemini", root / "GEMINI.md", home_of("gemini")),
        "cursor": (root / ".cursor", root / ".cursorrules", home_of("cursor")),
        "copilot": (root / ".github/copilot-instructions.md", home_of("copilot")),
        "opencode": (root / ".opencode", root / "opencode.json", Path.home() / ".config/opencode"),
        "agents": (*(root / name for name in _SIGNS_OF_OTHERS), home_of("cursor"), home_of("copilot")),
    }
    found = [agent for agent, paths in signs.items() if any(path.exists() for path in paths)]
    return ["agents"] if not found and (root / "AGENTS.md").exists() else found


def install(location: Location, agent: str, language: str) -> list[str]:
    root = location.root
    if agent in other_agents.FILES:
        edits = [other_agents.wiring(location, agent, language)]
        lines = [tr("hooks and settings: {}", other_agents.FILES[agent])]
    elif agent == "agents":
        edits, lines = _agents_block(location, language)
    else:
        edits, lines = _wired(location, agent, language)
    save(edits)
    if location.git_root and agent != "agents" and launcher() != "recorder" and (script := own_script()):
        Git(root).run("config", PROGRAM_KEY, Path(script).as_posix())
    for name in _other_writers(root, location.progress.name):
        lines.append(
            tr(
                "warning: {} also has the agent write {} by hand, and two writers fight. To switch, "
                "delete it or that instruction; recorder reads the file as it is.",
                name,
                location.progress.name,
            )
        )
    if agent == "codex":
        lines.append(
            tr("to keep a session out, run `recorder capture off`: RECORDER_CAPTURE may not reach Codex's hooks")
        )
        lines.append(tr("next: approve the hooks in Codex with /hooks"))
    return lines


def uninstall(location: Location, agent: str) -> list[str]:
    root = location.root
    if agent in other_agents.FILES:
        edit = other_agents.wiring(location, agent, None)
        edits = [edit] if edit.before != edit.after else []
    elif agent == "agents":
        old = read_text(root / "AGENTS.md")
        edits = [Edit(root / "AGENTS.md", old, IN_MARKDOWN.taken_from(old))] if old and IN_MARKDOWN.find(old) else []
    else:
        edits = [edit for name in _settings_files(agent) for edit in _unwired(root, name, agent)]
        files = ((root / name, read_text(root / name)) for name in (*_own_files(agent), CODEX_RULES, _CODEX_LOCAL))
        edits += [Edit(file, old, None) for file, old in files if _MARK.format(agent) in (old or "")]
    if edits:
        save(edits)
    for folder in (folder for edit in edits for folder in edit.path.parents if root in folder.parents):
        with suppress(OSError):
            folder.rmdir()
    lines = [tr("removed from: {}", edit.path.relative_to(root).as_posix()) for edit in edits]
    removed = [edit.path.relative_to(root).as_posix() for edit in edits if edit.after is None]
    if exclusion := _exclusion(location, dict.fromkeys(removed, False)):
        save(exclusion)
    has_hooks = any(installed_hooks(root / name) for name in _FILES_WITH_HOOKS)
    if location.git_root and not has_hooks and not (root / other_agents.FILES["opencode"]).exists():
        Git(root).ask("config", "--unset", PROGRAM_KEY)
    if agent == "gemini":
        lines += _leave_policy(root)
    return lines


def _unwired(root: Path, name: str, agent: str) -> list[Edit]:
    text = read_text(root / name)
    settings = hook_settings.parsed(root / name, text, agent)
    hook_settings.unwire(settings, agent, _users_rules(root, name, agent))
    if settings == hook_settings.parsed(root / name, text, agent):
        return []
    return [Edit(root / name, text, hook_settings.printed(settings, text) if settings else None)]


def _settings_files(agent: str) -> list[str]:
    """Started in a subfolder, Claude Code reads only the root's local settings. It runs a repeated hook once."""
    return [SETTINGS[agent], CLAUDE_LOCAL] if agent == "claude" else [SETTINGS[agent]]


def _exclusion(location: Location, is_local: dict[str, bool]) -> list[Edit]:
    """Keeps files that are only for this machine out of git, and lets the others in."""
    if not location.git_root:
        return []
    path = Git(location.root).common_folder / "info" / "exclude"
    old = read_text(path)
    text = old or ""
    for name in is_local:
        lines = f"\n# recorder\n/{name}\n"
        if not is_local[name]:
            text = text.replace(lines, "")
        elif lines not in text:
            text += lines
    return [Edit(path, old, text)] if text != (old or "") else []


def _leave_policy(root: Path) -> list[str]:
    policy = policy_edit(root, None)
    if not policy or policy.before == policy.after:
        return []
    save([policy])
    if policy.after:
        return [tr("kept for your other projects: {}", policy.path)]
    return [tr("removed from: {}", policy.path)]


def _own_files(agent: str) -> dict[str, str]:
    """Each file, and the guide that it holds."""
    commands = {f".claude/commands/{name}.md": name for name in _COMMANDS if agent == "claude"}
    return {f"{_SKILLS[agent]}/skills/recorder/SKILL.md": "skill", **commands}


def _users_rules(root: Path, settings_file: str, agent: str) -> list[str]:
    match = _USERS_RULES.search(read_text(root / next(iter(_own_files(agent)))) or "")
    rules = json.loads(match[1]) if match else []
    is_local = settings_file == CLAUDE_LOCAL
    return [rule.removeprefix(_LOCAL_MARK) for rule in rules if rule.startswith(_LOCAL_MARK) == is_local]


def _wired(location: Location, agent: str, language: str) -> tuple[list[Edit], list[str]]:
    root, command = location.root, launcher()
    shared_command = "recorder" if location.git_root else command
    edits, users = [], list[str]()
    command_for = partial(hook_command, location, agent, language=language)
    for name in _settings_files(agent):
        text = read_text(root / name)
        settings = hook_settings.parsed(root / name, text, agent)
        hook_settings.unwire(settings, agent, _users_rules(root, name, agent))
        if name == CLAUDE_LOCAL:
            users += [_LOCAL_MARK + rule for rule in hook_settings.wire(settings, agent, command, command_for)]
        else:
            users += hook_settings.wire(settings, agent, shared_command, command_for)
        edits.append(Edit(root / name, text, hook_settings.printed(settings, text)))
    lines, is_local = [tr("hooks and settings: {}", SETTINGS[agent])], {}
    if agent == "claude":
        is_local[CLAUDE_LOCAL] = True
        lines.append(tr("hooks for sessions that start in a subfolder: {}", CLAUDE_LOCAL))
    for file, name in _own_files(agent).items():
        old, mark = read_text(root / file), _MARK.format(agent)
        title = name if name == "skill" else f"/{name}"
        if old is not None and mark not in old:
            lines.append(f"{title}: " + tr("left your own as it is"))
            continue
        is_local[file] = command != shared_command and not Git(root).line("ls-files", "--", file)
        words = guide(language, name, command if is_local[file] else shared_command)
        note = f"<!-- recorder: allowed before {json.dumps(users)} -->\n" if users and name == "skill" else ""
        edits.append(Edit(root / file, old, f"{words}\n\n{mark}\n{note}"))
        lines.append(f"{title}: {file}")
    if agent == "codex":
        # Where the two commands are one, so are the files.
        for own_command, file in {command: _CODEX_LOCAL, shared_command: CODEX_RULES}.items():
            old = read_text(root / file)
            if old is None or _MARK.format(agent) in old:
                edits.append(Edit(root / file, old, _codex_rules(own_command)))
                is_local[file] = file == _CODEX_LOCAL
                lines.append(tr("commands that need your approval: {}", file))
    if agent == "gemini" and (policy := policy_edit(root, command)):
        edits.append(policy)
        lines.append(tr("allow rules: {}, which is in your home folder and serves all your projects", policy.path))
    elif agent == "gemini":
        lines.append(f"{policy_file()}: " + tr("left your own as it is"))
    if command != shared_command:
        lines.append(
            tr("without its virtual environment, recorder is not on PATH, so files that name its path stay out of git")
        )
    return edits + _exclusion(location, is_local), lines


def _codex_rules(command: str) -> str:
    """Its sandbox would let these run unprompted, since they write only to the project."""
    lines = [f"# {_MARK.format('codex')}"]
    for name in COMMANDS_TO_APPROVE:
        pattern = json.dumps([*shlex.split(command), name], ensure_ascii=False)
        lines.append(f'prefix_rule(pattern={pattern}, decision="prompt", justification="{_WHY_CODEX_ASKS}")')
    return "\n".join(lines) + "\n"


def _agents_block(location: Location, language: str) -> tuple[list[Edit], list[str]]:
    """The file is shared, so it names no path of this machine."""
    path = location.root / "AGENTS.md"
    old = read_text(path)
    body = "\n".join(guide(language, name) for name in ("without_hooks", "opening", "doubts"))
    new = IN_MARKDOWN.put_into(old, f"{body}\n\n{without_recorder(location, language)}\n")
    return [Edit(path, old, new)], [tr("instructions: AGENTS.md")]


def _other_writers(root: Path, record: str) -> list[str]:
    found = []
    for path in (path for pattern in _INSTRUCTIONS for path in sorted(root.glob(pattern)) if path.is_file()):
        text = IN_MARKDOWN.taken_from(path.read_bytes().decode(errors="replace")) or ""
        lines = (line for line in text.split("\n") if record.lower() in line.lower())
        if (
            "recorder install" not in text
            and "recorder record" not in text
            and any(_TELLS_TO_WRITE.search(fold(line)) for line in lines)
        ):
            found.append(path.relative_to(root).as_posix())
    return found
