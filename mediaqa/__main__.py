"""Run the command line, as `mediaqa` or as `python -m mediaqa`."""


def main() -> None:
    """Ctrl-C may come while the command line is still loading."""
    try:
        from mediaqa import cli

        cli.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
