"""Keeps the panes in step: with the store as it changes, and with each other."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message
from textual.widget import Widget

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import Comment
from axiom_tui.model.operation import Operation
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.review.watch.multi_root import Monitors
from axiom_tui.store.store import Store
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.layout import is_tabbed
from axiom_tui.ui.prefetch import Prefetch
from axiom_tui.ui.screen import MainScreen
from axiom_tui.ui.state import notices
from axiom_tui.ui.state.hints import hints_for, hints_for_several, welcome
from axiom_tui.ui.state.preamble import preamble, signal_paragraphs
from axiom_tui.ui.state.recent import RecentSelections
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Phrase
from axiom_tui.ui.workers.assessments import Assessments
from axiom_tui.ui.workers.journal_filter import JournalFilter
from axiom_tui.ui.workers.loader import SelectionLoader
from axiom_tui.ui.workers.messages import (
    EntriesFound,
    SelectionLoaded,
    SnapshotChanged,
    VerifyResultRead,
)
from axiom_tui.ui.workers.summaries import Summaries
from axiom_tui.ui.workers.threads import Threads
from axiom_tui.ui.workers.verify_result import VerifyResultWatch

# A selection that opens sooner than this replaces the last one with no "Reading…" in between.
_PROGRESS_DELAY_SECONDS = 0.1
_LONGEST_HOLD_SECONDS = 0.03
_CLOCK_SECONDS = 30


@dataclass
class InboxShown(Message):
    """For the app: the screen shows a new snapshot."""

    by_reviewer: bool


class DiffReplaced(Message):
    """For the app: the diff pane shows another stream."""


class Controller(Widget):
    """It is never drawn. As a widget it has a message queue, which a key that waits cannot block.

    Workers reach it by messages. The panes call it directly, since the next key must already
    find the selection that the last one made.
    """

    DEFAULT_CSS = "Controller { display: none; }"

    def __init__(self, projects: Sequence[Project], ui: UiContext, prefetch: Prefetch) -> None:
        super().__init__()
        self.projects = {project.root: project for project in projects}
        self.ui = ui
        self.threads = Threads(self)
        self.monitor = Monitors(projects, lambda: self.threads.post(SnapshotChanged()))
        self.assessments = Assessments(self.projects, self.threads)
        self.summaries = Summaries(self.projects, self.assessments, self.threads)
        self.view = MainScreen(ui, list(self.projects), self)
        self.loader = SelectionLoader(
            self.projects, prefetch, self.assessments, self.threads, ui.config.context
        )
        self.journal_filter = JournalFilter(self.threads)
        self.results = VerifyResultWatch(self.projects, self.threads)
        self.snapshot = Snapshot()
        self.selection: Selection | None = None
        """What is selected. The screen may show the one before for a moment longer."""
        self.source = "plans"
        """The list that the selection was chosen from."""
        self.automatic: set[str] = set()
        """The keys of the plans that are being approved without the reviewer."""
        self.deciding = False
        """Whether what changes now is the reviewer's own doing."""
        self.seen_changes: set[str] = set()
        """The fingerprints of the waiting changes that have been on screen in full."""
        self.plans_loaded = asyncio.Event()
        self.has_the_history = asyncio.Event()
        self._prefetch = prefetch
        self._viewed_count = 0
        self._held_frame = ExitStack()
        self._changed = asyncio.Event()
        self._recent = RecentSelections(self.view)

    @property
    def idle(self) -> bool:
        up_to_date = self.monitor.idle and self.snapshot is self.monitor.snapshot
        return up_to_date and self.threads.idle and self.ui.highlighter.idle

    async def open(self) -> None:
        """Read just enough for the first screen."""
        await self.threads.run(lambda: self.monitor.first_scan(self._prefetch.scanned_inbox))
        self.show_snapshot(self.monitor.snapshot)
        if self.selection:
            await self.selection.opened.wait()

    def start_background_work(self) -> None:
        """Start all that can wait for the first paint."""
        self.loader.first_painted.set()
        self.monitor.start()
        self.results.follow(self.selection)
        self.assessments.assess_the_rest()
        self._summarise_the_rest()
        self.set_interval(_CLOCK_SECONDS, self._update_ages)

    def close(self) -> None:
        self.loader.cancel()
        self.journal_filter.cancel()
        self.results.follow(None)
        self.loader.first_painted.set()
        self.monitor.stop()

    def on_snapshot_changed(self) -> None:
        if self.monitor.snapshot is not self.snapshot:
            self.show_snapshot(self.monitor.snapshot)

    def on_plan_assessed(self) -> None:
        plans = self.view.plans
        if plans.filter:  # it may match now
            plans.set_items(plans.all_items)
            self._follow_selection()
        plans.redraw()
        self._offer_keys()

    def on_selection_loaded(self, message: SelectionLoaded) -> None:
        if message.job.is_current:
            message.update()
            selection = message.selection
            self._show_progress(selection)
            if selection.plan and selection.preview and selection.content_signals is not None:
                self.summaries.take(selection.plan, selection.preview, selection.content_signals)

    def on_entries_found(self, message: EntriesFound) -> None:
        if message.job.is_current:
            self.view.journal.show_found(message.entries, message.remark)
            self._follow_selection()
            self.journal_filter.answered.set()

    def on_verify_result_read(self, message: VerifyResultRead) -> None:
        if not message.job.is_current:
            return
        if message.result != message.selection.result:
            message.selection.result = message.result
            self._show_progress(message.selection)
        self.results.read_again_later(message)

    async def catch_up(self) -> None:
        """Return once the screen shows what the store holds now."""
        await self.threads.run(self.monitor.scan_now)
        self.on_snapshot_changed()  # a newer snapshot than the scan's may be on screen by now
        if self.view.plans.filter and not self.view.plans.items:
            self.view.plans.filter = ""  # it has served: what it found is decided
            self.view.plans.set_items(self.snapshot.plans)
            self._follow_selection()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        old, self.snapshot, screen = self.snapshot, snapshot, self.view
        self.loader.snapshot = snapshot
        screen.header.show(snapshot)
        self.plans_loaded.set()
        if snapshot.history is not None or snapshot.error:
            self.has_the_history.set()
        if snapshot.history is not old.history and snapshot.history is not None:
            browsing = self.source == "journal" and self.selection is not None
            screen.journal.show(snapshot.history, from_the_top=not browsing)
            self.journal_filtered()
        screen.plans.follow(snapshot)
        all_forgotten = self.assessments.follow(snapshot)
        if has_new_plans := snapshot.plans is not old.plans:
            self._take_plans(old.plans, snapshot.plans)
        before = self.selection
        self.threads.painted.clear()
        self._follow_selection()
        self.let_workers_go_on()
        if self.loader.first_painted.is_set():
            self.assessments.assess_the_rest()
            if self.selection is not before and self.selection is not screen.selection:
                self._hold_the_frame()
        moved = has_new_plans if before and before.plan else snapshot.history is not old.history
        if before and before is self.selection and (all_forgotten or moved):
            self.loader.load(before)
        elif before and before.plan and self.selection is not before and not self.deciding:
            self._tell_why_the_diff_changed(before.plan)
        self._tell(notices.what_is_new(old, snapshot, screen.plans.selected))
        screen.rearrange()
        self.post_message(InboxShown(self.deciding))

    def let_workers_go_on(self) -> None:
        """Unless the selection's diff is still to be painted."""
        if self.selection is self.view.selection:
            self.threads.painted.set()

    def project_of(self, about: PlanState | Operation) -> Project:
        return self.projects[about.root]

    async def completed(self, selection: Selection) -> bool:
        """Wait for its checks. False if the plan changed, or went, before they were done."""
        while selection is self.selection and not selection.complete:
            self._changed.clear()
            await self._changed.wait()
        return selection is self.selection

    def save(self, root: Path, write: Callable[[Store], None]) -> None:
        """Remember what the reviewer has read. If that fails, it lasts while the app runs."""

        def try_to_write() -> None:
            with suppress(OSError, AxiomError):
                write(self.projects[root].store)

        self.threads.run(try_to_write, must_finish=True)

    def read_again(self, plan: PlanState) -> None:
        """Assess the selected plan afresh. What blocked it may lie outside all that is watched."""
        self.assessments.forget(plan)
        if self.selection and self.selection.plan is plan:
            self.loader.load(self.selection)

    def show_revision(self, wanted: bool) -> None:
        if self.selection and self.selection.shows_revision != wanted:
            self.selection.shows_revision = wanted
            self._show_selection()

    def show_comments(self, selection: Selection, comments: list[Comment]) -> None:
        selection.take_comments(comments)
        self._show_progress(selection)

    def select_amended(self, key: str, previous: Stream) -> None:
        """Select the plan that the reviewer has made, at the place where they were."""
        plans = self.view.plans
        if not plans.select(key):
            plans.set_filter("")
            plans.select(key)
        if (plan := plans.selected) and plan.key == key:
            self._recent.start_anew(plan).previous = previous
        self.plan_selected()

    def focus_pane(self, name: str) -> None:
        self.view.set_focus_on(name)
        if name in ("plans", "journal"):
            self.source = name
            self._follow_selection()
        self._offer_keys()

    def plan_selected(self) -> None:
        self.source = "plans"
        self._follow_selection()

    def marks_changed(self) -> None:
        self.view.update_titles()
        self._offer_keys()

    def entry_selected(self) -> None:
        self.source = "journal"
        self._follow_selection()

    def journal_filtered(self) -> None:
        snapshots = {each: self.monitor.snapshot_of(each) for each in self.projects.values()}
        self.journal_filter.ask(self.view.journal.filter, snapshots)

    def show_newest_entry(self) -> None:
        self.view.journal.set_filter("")
        self.view.journal.move_to(0)

    def file_selected(self) -> None:
        diff, section = self.view.diff, self.view.files.selected
        if section:
            diff.jump_to(diff.stream.start_of(diff.stream.sections.index(section)))
        self.view.update_titles()

    def diff_moved(self) -> None:
        diff, files = self.view.diff, self.view.files
        self.loader.wanted = diff.section_index or 0
        if diff.section and diff.section is not files.selected:
            files.select(diff.section)
        viewed = sum(section.viewed for section in diff.stream.sections)
        if viewed != self._viewed_count:
            self._viewed_count = viewed
            files.redraw()
        self.view.update_titles()

    def _take_plans(self, old: list[PlanState], new: list[PlanState]) -> None:
        nothing_waited = all(plan.state == "invalid" for plan in old)
        first_to_wait = nothing_waited and any(plan.state != "invalid" for plan in new)
        if first_to_wait:
            self.view.plans.filter = ""
        self.view.plans.set_items(new, from_the_top=first_to_wait)
        if first_to_wait and self.selection is None and self.source != "plans":
            self.focus_pane("plans")

    def _tell_why_the_diff_changed(self, plan: PlanState) -> None:
        is_listed = any(each.key == plan.key for each in self.snapshot.plans)
        has_left = not is_listed and plan.key not in self.automatic
        now = self.selection.plan if self.selection else None
        self._tell(notices.why_the_diff_changed(plan, now, has_left, self.snapshot.history or []))

    def _tell(self, phrase: Phrase | None) -> None:
        if phrase:
            self.view.footer.tell(*phrase)

    def _follow_selection(self) -> None:
        about = self.view.lists[self.source].selected
        selection = None if about is None else self._recent.of(about)
        if selection is not self.selection:
            if (about and about.key) != (self.selection and self.selection.about.key):
                self.monitor.pin(None)
            self.remember_what_was_seen()
            self.selection = selection
            self.monitor.hold(about if isinstance(about, PlanState) else None)
            self._changed.set()
            self.loader.cancel()
            if selection:
                self.loader.load(selection)
            if self.loader.first_painted.is_set():
                self.results.follow(selection)
        if selection and not selection.opened.is_set():
            asyncio.get_running_loop().call_later(
                _PROGRESS_DELAY_SECONDS, self._show_progress, selection
            )
        elif selection is None or selection is not self.view.selection:
            self._show_selection()
        if self.loader.first_painted.is_set():
            self._summarise_the_rest()
        self.view.update_titles()
        self._offer_keys()

    def _hold_the_frame(self) -> None:
        """A frame with a new plan's row alone would put off the one with its diff."""

        def give_up() -> None:
            self._held_frame.close()
            self.view.refresh()

        self._held_frame.enter_context(self.app.batch_update())
        asyncio.get_running_loop().call_later(_LONGEST_HOLD_SECONDS, give_up)

    def remember_what_was_seen(self) -> None:
        if self.selection and self.selection.plan:
            sections = self.selection.stream.sections
            self.seen_changes.update(each.file.fingerprint for each in sections if each.seen)

    def _summarise_the_rest(self) -> None:
        self.summaries.follow(self.snapshot.plans, self.selection.plan if self.selection else None)

    def _show_selection(self) -> None:
        screen, selection, keys = self.view, self.selection, self.ui.keys
        screen.selection = selection
        stream = selection.shown if selection else Stream([], context=0)
        screen.diff.steady = bool(selection and selection.assessed)
        is_new = stream is not screen.diff.stream
        if selection:
            conflicts = self.assessments.conflicts(selection.plan) if selection.plan else None
            banner = signal_paragraphs(selection, keys) if is_tabbed(self.app.size) else []
            screen.diff.show(stream, banner + preamble(selection, keys, conflicts))
        else:
            screen.diff.show(stream, welcome(self.snapshot, keys))
        report, signals = (selection.report, selection.signals) if selection else (None, [])
        result, remark = (
            (selection.result, selection.remark_on_checks()) if selection else (None, "")
        )
        screen.checks.show(report, signals, result, remark, selection.signers if selection else [])
        screen.files.with_findings = (
            {each.path for each in report.findings if not each.waiver} if report else set()
        )
        screen.files.with_signals = {each.path for each in signals}
        if is_new:
            screen.files.set_items(stream.sections, from_the_top=True)
            self.post_message(DiffReplaced())
            self._held_frame.close()
            screen.refresh()  # in the next frame; the panes' own requests can miss that one
        screen.files.redraw()
        self.diff_moved()
        screen.rearrange()
        self._offer_keys()

    def _offer_keys(self) -> None:
        view = self.view
        if self.source == "plans" and (marked := view.plans.marked):
            view.footer.offer(hints_for_several(marked))
        else:
            view.footer.offer(hints_for(self.selection, view.focus_name, self.snapshot))

    def _show_progress(self, selection: Selection) -> None:
        if selection is self.selection:
            self._changed.set()
            self._show_selection()

    def _update_ages(self) -> None:
        self.view.plans.redraw()
        self.view.journal.redraw()
