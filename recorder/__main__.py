"""The entry point of `recorder` and `python -m recorder`."""

import atexit
import gc
import sys


def main() -> None:
    # A run is short and makes few cycles, so looking for them often only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from recorder.cli import hooks

        sys.exit(hooks.run(sys.argv[2:]))
    from recorder.cli.app import run

    run()


if __name__ == "__main__":
    main()
