"""Drives the real app as a person would: press keys, then look at the screen."""

import asyncio
import time
from contextlib import ExitStack, asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from axiom_tui.review.state.project import Project
from axiom_tui.ui.app import ReviewApp
from axiom_tui.ui.config.files import config_folder
from axiom_tui.ui.dialogs.notice import ProgressDialog
from axiom_tui.ui.layout import PANES
from tests.support.projects import write_files

WIDE = (160, 48)
MEDIUM = (120, 36)
NARROW = (80, 24)
PATIENCE_SECONDS = 20


class Reviewer:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    async def press(self, *keys):
        """Press each key, by Textual's name or as its character, once the app is at rest."""
        for key in keys:
            self.burst(key)
            await self.rest()

    async def type(self, text):
        self.burst(*text)
        await self.rest()

    def burst(self, *keys):
        """Send keys all at once, as type-ahead and key repeat do."""
        for key in keys:
            self.app.post_message(key_event(key))

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.rest()

    async def confirm(self, digest):
        self.burst(*digest.removeprefix("sha256:")[:4])
        await self.press("enter")

    async def select(self, pane, words):
        """Go to the first row of a list that shows these words."""
        listing = self.app.controller.view.lists[pane]
        await self.type(str(PANES.index(pane) + 1))
        for index in range(listing.row_count):
            row = "".join(run.text for line in listing.draw_row(index) for run in line)
            if all(word in row.split() for word in words.split()):
                steps = index - listing.cursor
                await self.type("j" * steps if steps > 0 else "k" * -steps)
                return
        raise AssertionError(f"No row of {pane} shows {words!r}:\n{self.screen}")

    async def rest(self):
        """Wait until all that the last key set off has finished and is painted."""
        await self.drain()
        while True:
            await self.until(self.is_idle)
            await self.drain()
            if self.is_idle():  # a message that was still queued may have started more work
                return

    def is_idle(self):
        return self.app.controller.idle and not isinstance(self.app.screen, ProgressDialog)

    async def drain(self):
        """Let the app work through its messages, without waiting for its threads."""
        handled = asyncio.Event()
        if self.app.call_later(handled.set):
            await self.until(lambda: handled.is_set() or not self.app.is_running)
        if self.app.is_running:
            await self.pilot.pause(0)
            self.strips  # noqa: B018 - drawing is what marks rows as seen and asks for colour

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"It never came to pass:\n{self.screen}"
            await asyncio.sleep(0.002)

    async def sees(self, text, pane=None):
        """Wait for something that no key brings about."""
        await self.until(lambda: text in (self.pane(pane) if pane else self.screen))

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.strips)

    @property
    def words(self):
        """The open dialog, else the screen, as running text: no frames, no line breaks."""
        return _running_text(self.dialog or self.screen)

    def words_in(self, pane):
        return _running_text(self.pane(pane))

    @property
    def dialog(self):
        frame = getattr(self.app.screen, "frame", None)
        return self._within(frame.region, self.strips) if frame else ""

    def pane(self, name):
        """One pane with its border; nothing if it is not on screen."""
        main = self.app.controller.view
        return self._within(main.panes[name].region, main._compositor.render_strips())

    def _within(self, region, strips):
        lines = strips[region.y : region.bottom]
        return "\n".join(strip.crop(region.x, region.right).text for strip in lines)


def _running_text(text):
    return " ".join(text.translate(str.maketrans("", "", "│▐▌")).split())


def configure(text, name="config.toml"):
    """Write a file of the user's settings, for the next app to read."""
    write_files(config_folder(), {name: text})


def key_event(key):
    if len(key) > 1:
        return events.Key(key, " " if key == "space" else None)
    return events.Key(_character_to_key(key), key)


@asynccontextmanager
async def reviewing(root, size=WIDE, profile=None, also=(), remote=None):
    with ExitStack() as stack:
        projects = [stack.enter_context(Project(each, profile)) for each in (root, *also)]
        app = ReviewApp(*projects, remote=remote)
        async with app.run_test(size=size) as pilot:
            reviewer = Reviewer(app, pilot)
            await reviewer.until(lambda: app.controller.loader.first_painted.is_set())
            await reviewer.rest()
            yield reviewer
