"""What the tests of the reading side share: styles on screen, settings, and sample files."""

from rich.style import Style


def numbered(count, changed=(), word="line"):
    """Lines such as `line-7;`, of which the changed ones read `edit-7;`."""
    return "".join(f"{'edit' if n in changed else word}-{n};\n" for n in range(1, count + 1))


def spot(reviewer, text, pane=None):
    """The cell at which the text first shows."""
    left, top = reviewer.app.controller.view.panes[pane].region.offset if pane else (0, 0)
    shown = reviewer.pane(pane) if pane else reviewer.screen
    for y, line in enumerate(shown.splitlines()):
        if text in line:
            return left + line.index(text), top + y
    raise AssertionError(f"{text!r} does not show:\n{shown}")


def style_of(reviewer, text, pane=None):
    x, y = spot(reviewer, text, pane)
    return next(run.style or Style() for run in reviewer.strips[y].crop(x, x + 1) if run.text)


def cursor_line(reviewer, pane="diff"):
    return next((line for line in reviewer.pane(pane).splitlines() if "▌" in line), "")


def top_line(reviewer, pane="diff"):
    return reviewer.pane(pane).splitlines()[1]


def focused(reviewer):
    return reviewer.app.controller.view.focus_name


async def search(reviewer, query):
    await reviewer.type(f"/{query}")
    await reviewer.press("enter")
