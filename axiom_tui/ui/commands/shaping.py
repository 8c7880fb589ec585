"""Leaving out, editing and merging. Each makes a new plan, and the reviewer goes on with that."""

from collections.abc import Callable, Sequence
from functools import partial

from axiom_tui.diff.picking import can_pick, without
from axiom_tui.engine.mandate import Progress
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.wording import count, some
from axiom_tui.review.amending import amend, require_amendable, take_back_amendment
from axiom_tui.review.drafting import File
from axiom_tui.review.refreshing import Refresh, refresh_of
from axiom_tui.review.refusal import reject
from axiom_tui.review.standing import Standing, key_of
from axiom_tui.store.store import Store
from axiom_tui.ui.commands.selection import selected_plan
from axiom_tui.ui.desk import Desk
from axiom_tui.ui.dialogs.choice import Choice, Way, diff_pane
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.editor import Scratch
from axiom_tui.ui.errands import Errands
from axiom_tui.ui.prose import say


class Shaping:
    def __init__(self, desk: Desk, errands: Errands) -> None:
        self._desk = desk
        self._errands = errands
        self._diff = desk.screen.diff
        self._tell = desk.screen.footer.tell
        self._merging: tuple[Standing, list[Scratch], Refresh] | None = None
        """A merge that was left half resolved."""

    def do_toggle_revision(self) -> None:
        subject = self._desk.subject
        if subject and subject.revision_stream:
            self._desk.show_revision(not subject.shows_revision)
        else:
            self._tell("This is no revision of a plan that you saw.")

    async def do_leave_out(self) -> None:
        if self._desk.subject and self._desk.subject.shows_revision:
            self._desk.show_revision(False)
            self._tell("This is the whole plan. Choose here what to leave out.")
            return
        if not (found := self._plan_and_section()):
            return
        plan, section = found
        file, rows = section.file, self._rows_meant(section)
        diff = section.diff
        if rows is None or section.rows is None or diff is None or file.after is None:
            paths = frozenset(filter(None, [file.path, file.renamed_from]))
            await self._reshape(
                plan,
                lambda store: amend(store, plan, "left-out", {}, paths),
                f"Left out {file.path}.",
            )
        elif not can_pick(diff):
            self._tell("This file changes its encoding, so it can be left out only as a whole.")
        elif unwanted := section.rows.changes_in(rows):
            executable = file.after.executable

            def work(store: Store) -> str:
                rest = File(without(diff, unwanted), executable)
                return amend(store, plan, "left-out", {file.path: rest})

            news = f"Left out {count(len(unwanted), 'line')} of {file.path}."
            await self._reshape(plan, work, news)
        else:
            self._tell("No changed line is selected.")

    async def do_edit(self) -> None:
        if not (found := self._plan_and_section()):
            return
        plan, section = found
        file, proposed = section.file, section.file.contents()[1]
        if file.after is None or proposed is None or file.path not in plan.tree:
            self._tell(f"The plan writes no {file.path} to edit.")
            return
        place = self._diff.stream.place_of(self._diff.cursor)
        index = place.new if place.section >= 0 else None
        line = 1 if index is None else file.load().new.line_of(index)
        if edited := await self._edited(file.path, proposed, line):
            scratch, content = edited
            changed = {file.path: File(content, file.after.executable)}
            await self._reshape(
                plan,
                lambda store: amend(store, plan, "edited", changed),
                f"Edited {file.path}.",
                [scratch],
            )

    async def do_unamend(self) -> None:
        if plan := selected_plan(self._desk):
            if plan.amendments:
                await self._reshape(
                    plan, partial(take_back_amendment, plan=plan), "Took your last step back."
                )
            else:
                self._tell("This is the plan as the agent sent it.")

    async def do_merge(self) -> None:
        plan = selected_plan(self._desk)
        if plan is None or not self._is_amendable(plan, stale=True):
            return
        if self._merging and self._merging[0].same_as(plan):
            await self._go_on_merging(*self._merging)
        else:
            work = partial(refresh_of, self._desk.workspace_of(plan).store, plan)
            go_on = partial(self._go_on_merging, plan, [])
            await self._errands.read(f"Merging {plan.name}", work, go_on)

    async def _go_on_merging(
        self, plan: Standing, scratches: list[Scratch], refresh: Refresh
    ) -> None:
        async def seal(dropped: frozenset[str] = frozenset()) -> None:
            files = {path: file for path, file in refresh.files.items() if path not in dropped}
            self._merging = None
            news = "Merged it onto today's files. Read the new diff."
            await self._reshape(
                plan, lambda store: amend(store, plan, "merged", files, dropped), news, scratches
            )

        async def edit() -> None:
            for path in editable:
                marked = refresh.text_of(path) or b""
                line = marked.partition(b"<<<<<<<")[0].count(b"\n") + 1
                if not (edited := await self._edited(path, marked, line, scratches)):
                    break
                scratches.append(edited[0])
                refresh.resolve(path, edited[1])
                self._merging = plan, scratches, refresh
            if self._desk.screen.is_active:
                await self._go_on_merging(plan, scratches, refresh)

        if not refresh.conflicts:
            await seal()
            return
        editable = [path for path in refresh.conflicts if refresh.text_of(path)]
        ways = [Way("e", "edits", edit)] if editable else []
        ways.append(Way("-", "leaves out", partial(seal, frozenset(refresh.conflicts))))
        ways.append(Way("x", "sends it back", partial(self._send_back, plan, refresh)))
        look = self._desk.look
        words = f"The plan and later edits change the same lines of {some(refresh.conflicts)}."
        pane = diff_pane(look, refresh.conflicting_files(), [say(words, "bad", lead="✗ ")])
        await self._desk.screen.app.push_screen(Choice(look, f"{plan.name} conflicts", pane, ways))

    async def _send_back(self, plan: Standing, refresh: Refresh) -> None:
        workspace = self._desk.workspace_of(plan)

        def work(_: Progress) -> None:
            reject(workspace.store, plan, workspace.actor("tui"), refresh.as_a_reason())

        await self._errands.decide("Rejecting", work, f"Sent {plan.name} back, with the conflict.")

    async def _edited(
        self, path: str, content: bytes, line: int, earlier: Sequence[Scratch] = ()
    ) -> tuple[Scratch, bytes] | None:
        scratch = Scratch(path, content)
        try:
            edited = scratch.edit(self._desk.screen.app, line)
        except (AxiomError, OSError) as error:
            saved = scratch.file.is_file() and scratch.file.read_bytes() != content
            kept = [*earlier, scratch] if saved else earlier
            await self._errands.explain("Nothing was edited", _keeping(error, kept))
            if not saved:
                scratch.discard()
            return None
        if edited != content:
            return scratch, edited
        scratch.discard()
        self._tell("Nothing was changed.")
        return None

    async def _reshape(
        self,
        plan: Standing,
        step: Callable[[Store], str],
        news: str,
        scratches: Sequence[Scratch] = (),
    ) -> None:
        store, earlier = self._desk.workspace_of(plan).store, self._diff.stream
        earlier.bookmark = self._diff.bookmark()

        def work(_: Progress) -> str:
            try:
                return step(store)
            except (AxiomError, OSError) as error:
                raise _keeping(error, scratches) from error

        async def show(digest: str) -> None:
            for scratch in scratches:
                scratch.discard()
            self._desk.go_on_with(key_of(plan.root, digest), earlier)
            self._tell(news, "good")

        await self._errands.write(f"Changing {plan.name}", work, show)

    def _plan_and_section(self) -> tuple[Standing, Section] | None:
        plan, section = selected_plan(self._desk), self._diff.section
        return (plan, section) if plan and section and self._is_amendable(plan) else None

    def _is_amendable(self, plan: Standing, stale: bool = False) -> bool:
        try:
            require_amendable(plan, stale)
        except AxiomError as error:
            self._tell(error.message)
            return False
        return True

    def _rows_meant(self, section: Section) -> range | None:
        """The selection or the cursor's hunk, among the section's rows. None is the whole file."""
        diff = self._diff
        start = diff.stream.start_of(diff.section_index or 0) + section.first_row
        if diff.selection_start is not None:
            return range(diff.selection.start - start, diff.selection.stop - start)
        on_the_file = self._desk.screen.focus_name == "files" or diff.cursor < start
        if on_the_file or not section.rows or section.file.before is None:
            return None
        return section.rows.hunk_around(diff.cursor - start)


def _keeping(error: Exception, scratches: Sequence[Scratch]) -> AxiomError:
    cause = coded(error)
    kept = "".join(f" Your edit is kept in {each.file}" for each in scratches)
    return AxiomError(cause.code, cause.message + kept)
