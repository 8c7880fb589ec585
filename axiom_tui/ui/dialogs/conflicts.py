"""The conflict view: a side, or both, for each conflict of a plan, a workspace or an undo."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment
from textual import events
from textual.app import ComposeResult

from axiom_tui.diff.resolution import ConflictedFile, Hunk, Side
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.wording import count
from axiom_tui.ui.dialogs.dialog import Dialog
from axiom_tui.ui.dialogs.notice import Notice, Option
from axiom_tui.ui.diff.conflict_pane import ConflictPane
from axiom_tui.ui.terminal.editor import EditorFile, discard_copy
from axiom_tui.ui.widgets.canvas import Canvas
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph, Phrase, say
from axiom_tui.ui.widgets.segments import Segments, cells, elided, safe, spread

Resolved = Callable[[dict[str, bytes | None]], Awaitable[None]]

# No key that chooses is a hex digit, which may have been typed ahead for a confirmation.
_HELP = {
    "o  t": "Keep the first side (ours), or the second (theirs)",
    "+": "Keep both. Again: both, in the other order",
    "O  T": "Keep that side of every open conflict in this file",
    "u": "Take the choice back",
    "E": "Open the file in the editor, with your choices so far",
    "U": "Take back the last edit of this file",
    "Enter": "Go to the next open conflict, or finish if none is left",
    "n  p": "Go to the next conflict, or the previous. Also ] [ and → ←",
    "}  {": "Go to the next file, or the previous. Also Tab",
    "w": "Show or hide the lines as they were before either change",
    "j  k  Space": "Scroll",
    "Esc": "Leave. Nothing is written",
}
_SIDES: dict[str, Side] = {"o": "ours", "t": "theirs"}
_CONFLICT_STEPS = dict.fromkeys(["n", "]", "l", "right"], 1)
_CONFLICT_STEPS |= dict.fromkeys(["p", "N", "[", "h", "left"], -1)
_FILE_STEPS = {"}": 1, "tab": 1, "{": -1, "shift+tab": -1}
_LIKELY_MEANT = {"e": "E opens the editor.", "b": "+ keeps both sides."}
_WIDE_ENOUGH_FOR_ALL_KEYS = 72
_KEY_COLUMN = 13


class _Place(NamedTuple):
    file: ConflictedFile
    hunk: Hunk | None
    """None for a leftover marker, and for a file in which the editor has left no conflict."""

    @property
    def is_open(self) -> bool:
        return not self.hunk.chosen if self.hunk else self.file.stray is not None


class _Status(Canvas):
    """The file, and how far the work has come."""

    DEFAULT_CSS = "_Status { height: 1; }"

    def __init__(self, ui: UiContext) -> None:
        super().__init__(ui, "status")
        self.path = ""
        self.progress: list[Segments] = [[]]
        """From the fullest form to the shortest."""

    def draw_lines(self) -> list[Segments]:
        width, path = self.size.width - 1, [safe(self.path, self.ui.styles.strong)]
        fitting = (each for each in self.progress if cells([*path, *each]) < width)
        progress = next(fitting, self.progress[-1])
        path = elided(path, width - cells(progress) - 1, keep_end=True)
        return [[*spread(path, progress, width), Segment(" ")]]


class ConflictView(Dialog):
    """It writes nothing. The choices are kept in the `files`, so that another view resumes them.

    Once it has closed, `then` gets each file's content, which is None for an absent file.
    """

    def __init__(
        self,
        ui: UiContext,
        title: str,
        files: list[ConflictedFile],
        then: Resolved,
        options: Sequence[Option] = (),
    ) -> None:
        self._pane = ConflictPane(ui, self._moved_to)
        super().__init__(ui, title, self._pane, "", "warning")
        self.field_lines = 1
        self._status = _Status(ui)
        self._files = files
        self._then = then
        self._options = {option.key: option for option in options}
        self._places = self._all_places()
        self._place = next((each for each in self._places if each.is_open), self._places[0])
        self._remark: Paragraph | None = None
        self._is_leaving = False

    def compose_parts(self) -> ComposeResult:
        yield self._status
        yield from super().compose_parts()

    def on_mount(self) -> None:
        self._go_to(self._place)

    def on_resize(self) -> None:
        self._describe()

    async def take_key(self, event: events.Key) -> None:
        key = event.character if event.is_printable and event.key != "space" else event.key
        was_leaving, self._is_leaving, self._remark = self._is_leaving, False, None
        if key in ("escape", "q"):
            await self._leave(was_leaving)
        elif key == "enter":
            await self._go_on()
        elif key == "?":
            await self.app.push_screen(self._help())
        elif option := self._options.get(key or ""):
            if option.closes:
                await self.close()
            await option.go()
        elif not self._act(key or ""):
            await self.read_by_key(event)
        if self.is_attached:
            self._describe()

    def _act(self, key: str) -> bool:
        """False if the key is none of the view's own."""
        file = self._place.file
        if key in ("o", "t", "O", "T", "+", "u"):
            self._choose(key)
        elif key in _CONFLICT_STEPS:
            index = self._places.index(self._place) + _CONFLICT_STEPS[key]
            self._go_to(self._places[index % len(self._places)])
        elif key in _FILE_STEPS:
            index = self._files.index(file) + _FILE_STEPS[key]
            self._enter(self._files[index % len(self._files)])
        elif key == "E":
            self._edit()
        elif key == "U" and file.is_edited:
            file.take_back_edit()
            self._enter(file)
        elif key == "w":
            self._toggle_base()
        elif key in _LIKELY_MEANT:
            self._remark = say(_LIKELY_MEANT[key], "warning")
        else:
            return False
        return True

    def _choose(self, key: str) -> None:
        file, hunk = self._place
        if hunk is None:
            self._remark = say("This file has no conflict to choose for. E edits it.", "warning")
        elif key == "+" and file.is_whole:
            self._remark = say("This conflict is of the whole file. Keep one side.", "warning")
        elif key == "+":
            is_second = hunk.chosen == ("ours", "theirs")
            hunk.chosen = ("theirs", "ours") if is_second else ("ours", "theirs")
        elif key == "u":
            hunk.chosen = ()
        else:
            others = [each for each in file.hunks if not each.chosen] if key.isupper() else []
            for each in (hunk, *others):
                each.chosen = (_SIDES[key.lower()],)
        self._go_to(self._place)

    def _toggle_base(self) -> None:
        hunk = self._place.hunk
        if not self._pane.shows_base and (hunk is None or hunk.base is None):
            self._remark = say("What was here before either change is not known.", "warning")
            return
        self._pane.shows_base = not self._pane.shows_base
        self._go_to(self._place)

    def _edit(self) -> None:
        file, hunk = self._place
        if file.is_whole:
            self._remark = say("There are no lines to merge here. Keep one side.", "warning")
            return
        content = file.content() or b""
        place = hunk or file.stray
        line = file.line_of(place) if place else 1
        try:
            scratch = EditorFile(file.path, content)
        except OSError as error:
            self._remark = say(coded(error).message, "bad")
            return
        try:
            edited = scratch.edit(self.app, line)
        except (AxiomError, OSError) as error:
            self._remark = say(coded(error).message + scratch.keep_if_changed(), "bad")
            return
        if edited == content:
            scratch.discard()
            self._remark = say("Nothing was changed.", "muted")
            return
        file.take_edit(edited)
        discard_copy(file.copy)
        file.copy = scratch.file
        self._enter(file, line)

    async def _go_on(self) -> None:
        index = self._places.index(self._place) + 1
        following = (each for each in self._places[index:] + self._places[:index] if each.is_open)
        if place := next(following, None):
            if place == self._place and place.hunk:
                self._remark = say("Choose for this conflict first: o, t, + or E.", "warning")
            self._go_to(place)
            return
        await self.close()
        await self._then({file.path: file.content() for file in self._files})
        for file in self._files:
            discard_copy(file.copy)
            file.copy = None

    async def _leave(self, was_told: bool) -> None:
        copies = [str(file.copy) for file in self._files if file.copy]
        if was_told or not copies:
            await self.close()
            return
        self._is_leaving = True
        self._remark = say(f"Esc again leaves. Your edit is kept in {', '.join(copies)}", "warning")

    def _all_places(self) -> list[_Place]:
        places = []
        for file in self._files:
            if file.stray or not file.hunks:
                places.append(_Place(file, None))
            places += [_Place(file, hunk) for hunk in file.hunks]
        return places

    def _enter(self, file: ConflictedFile, line: int = 1) -> None:
        self._places = self._all_places()
        places = [each for each in self._places if each.file is file]
        self._go_to(next((each for each in places if each.is_open), places[0]), line)

    def _go_to(self, place: _Place, line: int = 1) -> None:
        self._place = place
        self._describe()
        self._pane.show(place.file, place.hunk, line)

    def _moved_to(self, hunk: Hunk) -> None:
        self._place = self._place._replace(hunk=hunk)
        self._describe()

    def _describe(self) -> None:
        styles, file = self.ui.styles, self._place.file
        left = sum(each.is_open for each in self._places)
        number, total = self._places.index(self._place) + 1, len(self._places)
        state = Segment(f"{left} open", styles.warning)
        state = state if left else Segment("all chosen", styles.good)
        forms = [f"conflict {number} of {total}", f"{number}/{total}"]
        if self._files[1:]:
            forms.insert(
                0, f"file {self._files.index(file) + 1} of {len(self._files)} · {forms[0]}"
            )
        self._status.path = file.path + (" (values masked)" if file.masked else "")
        self._status.progress = [[Segment(f"{each} · ", styles.muted), state] for each in forms]
        self._status.redraw()
        self.foot.show([self._remark or self._advice(left)])
        offered = [f"{each.key} {each.words}" for each in self._options.values()]
        keys = " ─ ".join([*offered, "? keys", "Esc leaves"])
        self.say_keys(keys if len(keys) + 6 <= self.app.size.width else "? keys ─ Esc leaves")
        self.fit()

    def _advice(self, left: int) -> Paragraph:
        file, hunk = self._place
        if hunk is None and file.stray:
            words = f"Line {file.line_of(file.stray)} is a leftover marker. E edits the file"
            return say(words + (", and U takes your edit back." if file.is_edited else "."), "bad")
        is_wide = self.app.size.width >= _WIDE_ENOUGH_FOR_ALL_KEYS
        keys = {"E": "edits again", "U": "takes the edit back"} if is_wide else {"E": "edit"}
        if hunk and is_wide:
            keys = {"o t": "keep that side"}
            keys |= {} if file.is_whole else {"+": "both", "E": "editor"}
            keys |= {"n p": "move"} if self._places[1:] else {}
        elif hunk:
            keys = {"o t": "keep"} if file.is_whole else {"o t +": "keep", "E": "edit"}
        keys["Enter"] = "next" if left else "shows the diff" if is_wide else "done"
        phrases: list[Phrase] = []
        for key, words in keys.items():
            phrases += [("  " if phrases else "", "text"), (key, "accent"), (f" {words}", "muted")]
        return Paragraph(tuple(phrases))

    def _help(self) -> Notice:
        offered = {each.key: each.words.capitalize() for each in self._options.values()}
        lines = [
            Paragraph(((words, "text"),), (key.ljust(_KEY_COLUMN), "accent"))
            for key, words in (_HELP | offered).items()
        ]
        title = f"Keys for {count(len(self._places), 'conflict')}"
        return Notice(self.ui, title, lines, "accent")
