"""The program's entry point."""


def main() -> None:
    try:
        from solverlearn.cli import main as command_line
    except KeyboardInterrupt:  # Nothing has been done yet, so there is nothing to report.
        raise SystemExit(130) from None
    command_line.main()


if __name__ == "__main__":
    main()
