"""A file with two places to change, far enough apart to be two hunks."""

OLD = "".join(f"line {number}\n" for number in range(1, 21))
FIRST, SECOND = ("line 2\n", "two\n"), ("line 19\n", "nineteen\n")
BOTH = OLD.replace(*FIRST).replace(*SECOND)


async def go_to(reviewer, text):
    await reviewer.press("3", "g", "/", *text, "enter", "escape")


async def approve(reviewer):
    await reviewer.press("a")
    await reviewer.confirm(reviewer.app.controller.selection.about.digest)
