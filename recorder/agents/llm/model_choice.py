"""Which model to ask. Only the user can say: nothing here is ever read from the project's files."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.settings import require_known
from recorder.storage.locate import personal_folder
from recorder.storage.settings_files import read_toml

PROMPTS = ("sort", "conversation", "user", "assistant", "summary", "update", "digest", "tidy")
PERSONAL_KEYS = ("agent", "model", "endpoint", "api_key", "timeout", "prompts")
AGENTS = ("claude", "codex")
_AGENT_SECONDS = 300


@dataclass(frozen=True)
class Model:
    name: str
    endpoint: str
    api_key: str = field(default="", repr=False)
    timeout: float = 60
    # Files that replace built-in prompts.
    prompts: Mapping[str, Path] = field(default_factory=dict)

    @property
    def is_agent(self) -> bool:
        return not self.endpoint

    @property
    def is_local(self) -> bool:
        return self.endpoint.partition("//")[2].startswith(("localhost", "127.", "[::1]"))

    @property
    def room(self) -> int:
        """Tokens of conversation in one request. Ollama silently cuts what exceeds its default context of 4,096."""
        return 1500 if self.is_local else 30_000

    def prompt(self, name: str) -> str:
        try:
            return self.prompts[name].read_text("utf-8-sig") if name in self.prompts else built_in_prompt(name)
        except (OSError, UnicodeError) as error:
            raise RecorderError(tr("Cannot read the prompt {}: {}.", self.prompts[name], error)) from error


def built_in_prompt(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.txt").read_text("utf-8")


def chosen_model(
    name: str | None = None,
    endpoint: str | None = None,
    prompts: Mapping[str, Path | None] | None = None,
    agent: str | None = None,
) -> Model | None:
    """Flags first, then the environment, then the personal settings. None if no model is named."""
    path = personal_folder() / "config.toml"
    personal = read_toml(path) if path.is_file() else {}
    for key in personal:
        require_known(key, PERSONAL_KEYS, str(path))
    if not name:
        agent = (
            agent
            or os.environ.get("RECORDER_AGENT")
            or (None if os.environ.get("RECORDER_MODEL") else personal.get("agent"))
        )
    if agent not in (None, "none", *AGENTS):
        raise RecorderError(tr("The agent must be {}, not {}.", "/".join(AGENTS), repr(agent)))
    given = {"model": name, "endpoint": endpoint, "api_key": None, "timeout": None}
    name, endpoint, key, timeout = (
        str(value or os.environ.get(f"RECORDER_{key.upper()}") or personal.get(key, "")) for key, value in given.items()
    )
    if _endpoint_of_the_key(personal) not in ("", endpoint.rstrip("/")):
        key = ""
    if agent in AGENTS:
        name, endpoint, timeout = agent, "", timeout or str(_AGENT_SECONDS)
    elif name in ("", "none") or agent == "none":
        return None
    elif not endpoint.startswith(("http://", "https://")):
        raise RecorderError(
            tr(
                "A model needs an endpoint, and there is no default. Give the base URL of an "
                "OpenAI-compatible server, ending in /v1, with --endpoint, in RECORDER_ENDPOINT or in {}.",
                path,
            )
        )
    try:
        own = {task: path.parent / os.path.expanduser(file) for task, file in personal.get("prompts", {}).items()}
        seconds = float(timeout or Model.timeout)
    except (AttributeError, TypeError, ValueError) as error:
        raise RecorderError(tr("{}: timeout must be a number, and prompts a table of paths.", path)) from error
    for task in own:
        require_known(task, PROMPTS, str(path))
    return Model(
        name, endpoint, key.strip(), seconds, own | {task: file for task, file in (prompts or {}).items() if file}
    )


def _endpoint_of_the_key(personal: Mapping[str, object]) -> str:
    """A key that is set beside an endpoint, in the environment or in the settings, goes to no other."""
    beside = os.environ.get("RECORDER_ENDPOINT") if os.environ.get("RECORDER_API_KEY") else personal.get("endpoint")
    return str(beside or "").rstrip("/")
