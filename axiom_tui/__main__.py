"""The `axiom-tui` command."""

import sys


def main() -> None:
    from axiom_tui.cli.entry import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
