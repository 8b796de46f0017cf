"""The entry point of `recorder` and `python -m recorder`."""


def main() -> None:
    from recorder.cli import run

    run()


if __name__ == "__main__":
    main()
