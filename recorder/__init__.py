"""Project memory for people who work with coding agents.

The names in `__all__` are the public interface. Every other module is internal.
"""

# Hooks import this package after every agent reply, so even `typing` waits until it is needed.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from recorder.api import Project, parse
    from recorder.errors import RecorderError
    from recorder.kinds import Kind
    from recorder.model import Statement

__version__ = "0.4.0"
__all__ = ["Kind", "Project", "RecorderError", "Statement", "parse"]

_HOMES = {"Kind": "kinds", "Project": "api", "RecorderError": "errors", "Statement": "model", "parse": "api"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'recorder' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"recorder.{_HOMES[name]}"), name)
