"""The entry point of `recorder` and `python -m recorder`."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from recorder import hooks

        sys.exit(hooks.run(sys.argv[2:]))
    from recorder.cli.app import run

    run()


if __name__ == "__main__":
    main()
