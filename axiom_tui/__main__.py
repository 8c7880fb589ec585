"""The `axiom-tui` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"]:  # it runs at every tool call, and cannot wait for click to load
        from axiom_tui.agents.hooks.main import serve
        from axiom_tui.agents.hooks.options import plain_options

        if options := plain_options(arguments[1:]):
            serve(options)
    from axiom_tui.cli.main import run

    sys.exit(run(arguments))


if __name__ == "__main__":
    main()
