"""`recorder capture`."""

from enum import StrEnum
from typing import Annotated

from typer import Argument

from recorder.cli.options import open_store
from recorder.cli.terminal import show
from recorder.language.messages import tr
from recorder.storage.capture_gaps import is_capturing, switch_off, switch_on


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def run(
    switch: Annotated[
        Switch | None, Argument(help="Leave it out to see how it stands.", metavar="|".join(Switch))
    ] = None,
) -> None:
    """Stop or resume recording from agents' sessions, in this clone only."""
    location = open_store(None).location
    if switch is Switch.OFF:
        switch_off(location)
    elif switch is Switch.ON:
        switch_on(location)
    if is_capturing(location):
        show(tr("Capture is on."))
    elif location.capture_switch.exists():
        show(tr("Capture is off, until `recorder capture on`."))
    else:
        show(tr("Capture is off, by the setting capture or by RECORDER_CAPTURE."))
