"""Keeps the panes in step: with the store as it changes, and with each other."""

import asyncio
from collections.abc import Callable, Sequence

from axiom_tui.model.feedback import Comment
from axiom_tui.model.report import Assessment
from axiom_tui.review.history.log import Entry
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.review.state.project import Workspace
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.review.watch.multi_root import Monitors
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.screen import MainScreen
from axiom_tui.ui.state import notices
from axiom_tui.ui.state.hints import hints_for, welcome
from axiom_tui.ui.state.selection import Subject
from axiom_tui.ui.state.viewed import Marks
from axiom_tui.ui.terminal.notifications import Attention
from axiom_tui.ui.widgets.context import Look
from axiom_tui.ui.widgets.paragraphs import Phrase
from axiom_tui.ui.workers.assessments import Verdicts
from axiom_tui.ui.workers.journal_filter import Sifter
from axiom_tui.ui.workers.loader import Reader
from axiom_tui.ui.workers.threads import Background
from axiom_tui.ui.workers.verify_result import ResultWatch
from axiom_tui.ui.workers.wiring import WiringWatch

_KEPT_SUBJECTS = 6
# A subject that opens sooner than this replaces the last one with no "Reading…" in between.
_BLINK_SECONDS = 0.1
_CLOCK_SECONDS = 30


class Desk:
    def __init__(
        self,
        workspaces: Sequence[Workspace],
        look: Look,
        perform: Callable[[str], None],
        on_failure: Callable[[Exception], None],
        send_to_terminal: Callable[[str], None],
    ) -> None:
        self.workspaces = {workspace.root: workspace for workspace in workspaces}
        self.look = look
        self.background = Background(on_failure)
        self.monitor = Monitors(workspaces, lambda: self.background.post(self._take_latest))
        self.snapshot = Snapshot()
        self.screen = MainScreen(look, list(self.workspaces), self, perform)
        self.verdicts = Verdicts(self.workspaces, self.background, self._on_verdict)
        self.reader = Reader(
            self.workspaces,
            self.verdicts,
            self.background,
            look.config.context,
            lambda: self.snapshot,
            self._on_progress,
        )
        self.sifter = Sifter(self.background, self._on_found)
        self.marks = Marks(self.workspaces, self.background)
        self.results = ResultWatch(self.workspaces, self.background, self._on_progress)
        self.subject: Subject | None = None
        """What is selected. The screen may show the one before for a moment longer."""
        self.source = "plans"
        """The list that the subject was chosen from."""
        self.on_stream_change: Callable[[], None] = lambda: None
        self.on_close: Callable[[], None] = lambda: None
        self.on_snapshot: Callable[[], None] = lambda: None
        self.is_automatic: Callable[[Standing], bool] = lambda _: False
        """Whether a plan is about to be approved without the reviewer."""
        self.deciding = False
        """Whether what changes now is the reviewer's own doing."""
        self.has_the_plans = asyncio.Event()
        self.has_the_history = asyncio.Event()
        self._attention = Attention(send_to_terminal, look.config.notify)
        self._wiring = WiringWatch(list(self.workspaces), self.background, self.screen)
        self._viewed = 0
        self._changed = asyncio.Event()
        self._subjects: dict[str, Subject] = {}

    @property
    def idle(self) -> bool:
        up_to_date = self.monitor.idle and self.snapshot is self.monitor.snapshot
        return up_to_date and self.background.idle and self.look.highlighter.idle

    async def open(self) -> None:
        """Read just enough for the first screen."""
        await self.background.run(self.monitor.first_look)
        self.take(self.monitor.snapshot)
        if self.subject:
            await self.subject.opened.wait()

    def go_deep(self) -> None:
        """Start all that can wait for the first paint."""
        self.reader.may_go_deep.set()
        self.monitor.start()
        self.results.follow(self.subject)
        self.verdicts.assess_the_rest()
        self.screen.set_interval(_CLOCK_SECONDS, self._update_ages)
        self._wiring.start()

    def close(self) -> None:
        self.reader.cancel()
        self.sifter.cancel()
        self.results.follow(None)
        self.on_close()
        self.reader.may_go_deep.set()
        self.monitor.stop()
        self._attention.close()

    async def catch_up(self) -> None:
        """Return once the screen shows what the store holds now."""
        await self.background.run(self.monitor.look_now)
        self._take_latest()  # not what the look returned: a newer snapshot may be on screen by now
        if self.screen.plans.filter and not self.screen.plans.items:
            self.screen.plans.filter = ""  # it has served: what it found is decided
            self.screen.plans.set_items(self.snapshot.plans)
            self._follow_selection()

    def take(self, snapshot: Snapshot) -> None:
        old, self.snapshot, screen = self.snapshot, snapshot, self.screen
        screen.header.show(snapshot)
        self.has_the_plans.set()
        if snapshot.history is not None or snapshot.trouble:
            self.has_the_history.set()
        if snapshot.history is not old.history and snapshot.history is not None:
            browsing = self.source == "journal" and self.subject is not None
            screen.journal.show(snapshot.history, from_the_top=not browsing)
            self.journal_filtered()
        screen.journal.mark_unread(snapshot.unread)
        screen.plans.mark_agents(snapshot.awaited, snapshot.stuck)
        all_forgotten = self.verdicts.follow(snapshot)
        if snapshot.plans is not old.plans:
            self._take_plans(old.plans, snapshot.plans)
        if self.reader.may_go_deep.is_set():
            self.verdicts.assess_the_rest()
        before = self.subject
        self._follow_selection()
        moved = (
            snapshot.plans is not old.plans
            if before and before.plan
            else snapshot.history is not old.history
        )
        if before and before is self.subject and (all_forgotten or moved):
            self.reader.read(before)
        elif before and before.plan and self.subject is not before and not self.deciding:
            self._tell_why_the_diff_changed(before.plan)
        self._tell_what_is_new(old, snapshot)
        screen.rearrange()
        self.on_snapshot()
        self.call_the_reviewer()

    def call_the_reviewer(self) -> None:
        plans = [plan for plan in self.snapshot.plans if plan.waiting or plan.state == "diverged"]
        in_need = [plan for plan in plans if not self.is_automatic(plan)]
        self._attention.follow(in_need, quietly=self.deciding)

    def workspace_of(self, about: Standing | Entry) -> Workspace:
        return self.workspaces[about.root]

    async def completed(self, subject: Subject) -> bool:
        """Wait for its checks. False if the plan changed, or went, before they were done."""
        while subject is self.subject and not subject.complete:
            self._changed.clear()
            await self._changed.wait()
        return subject is self.subject

    def save_mark(self, section: Section) -> None:
        if subject := self.screen.subject:
            self.marks.set_viewed(subject, section.file.fingerprint, section.marked)
        self.screen.files.redraw()

    def read_again(self, plan: Standing) -> None:
        """Assess the selected plan afresh. What blocked it may lie outside all that is watched."""
        self.verdicts.forget(plan)
        if self.subject and self.subject.plan is plan:
            self.reader.read(self.subject)

    def show_revision(self, wanted: bool) -> None:
        if self.subject and self.subject.shows_revision != wanted:
            self.subject.shows_revision = wanted
            self._display()

    def show_comments(self, subject: Subject, comments: list[Comment]) -> None:
        subject.take_comments(comments)
        self._on_progress(subject)

    def go_on_with(self, key: str, made_of: Stream) -> None:
        """Select the plan that the reviewer has made, at the place where they were."""
        plans = self.screen.plans
        if not plans.select(key):
            plans.set_filter("")
            plans.select(key)
        if (plan := plans.selected) and plan.key == key:
            self._subjects[key] = subject = Subject(plan)
            subject.made_of = made_of
        self.plan_selected()

    def focus(self, name: str) -> None:
        self.screen.set_focus_on(name)
        if name in ("plans", "journal"):
            self.source = name
            self._follow_selection()
        self._offer_keys()

    def assessment_of(self, plan: Standing) -> Assessment | None:
        return self.verdicts.known(plan)

    def plan_selected(self) -> None:
        self.source = "plans"
        self._follow_selection()

    def entry_selected(self) -> None:
        self.source = "journal"
        self._follow_selection()

    def journal_filtered(self) -> None:
        snapshots = {each: self.monitor.snapshot_of(each) for each in self.workspaces.values()}
        self.sifter.ask(self.screen.journal.filter, snapshots)

    def show_newest_entry(self) -> None:
        self.screen.journal.set_filter("")
        self.screen.journal.move_to(0)

    def file_selected(self) -> None:
        diff, section = self.screen.diff, self.screen.files.selected
        if section:
            diff.jump_to(diff.stream.start_of(diff.stream.sections.index(section)))
        self.screen.update_titles()

    def diff_moved(self) -> None:
        diff, files = self.screen.diff, self.screen.files
        self.reader.wanted = diff.section_index or 0
        if diff.section and diff.section is not files.selected:
            files.select(diff.section)
        viewed = sum(section.viewed for section in diff.stream.sections)
        if viewed != self._viewed:
            self._viewed = viewed
            files.redraw()
        self.screen.update_titles()

    def _take_plans(self, old: list[Standing], new: list[Standing]) -> None:
        nothing_waited = all(plan.state == "invalid" for plan in old)
        first_to_wait = nothing_waited and any(plan.state != "invalid" for plan in new)
        if first_to_wait:
            self.screen.plans.filter = ""
        self.screen.plans.set_items(new, from_the_top=first_to_wait)
        if first_to_wait and self.subject is None and self.source != "plans":
            self.focus("plans")

    def _tell_why_the_diff_changed(self, plan: Standing) -> None:
        is_listed = any(each.key == plan.key for each in self.snapshot.plans)
        has_left = not is_listed and not self.is_automatic(plan)
        now = self.subject.plan if self.subject else None
        self._tell(notices.why_the_diff_changed(plan, now, has_left, self.snapshot.history or []))

    def _tell_what_is_new(self, old: Snapshot, new: Snapshot) -> None:
        if new.plans is not old.plans and old.history:
            known = {plan.key for plan in [*old.plans, self.screen.plans.selected] if plan}
            arrivals = [plan for plan in new.plans if plan.key not in known]
            self._tell(notices.answer_among(arrivals, new.history or []))
        if new.plans is not old.plans and old.history is not None:
            self._tell(notices.divergence_among(old.plans, new.plans))
        if new.history and old.history is not None and new.history is not old.history:
            self._tell(notices.dismissal_among(old.history, new.history))
            self._tell(notices.override_among(old.history, new.history))

    def _tell(self, phrase: Phrase | None) -> None:
        if phrase:
            self.screen.footer.tell(*phrase)

    def _follow_selection(self) -> None:
        about = self.screen.lists[self.source].selected
        subject = None if about is None else self._subject_for(about)
        if subject is not self.subject:
            self.subject = subject
            self.monitor.hold(about if isinstance(about, Standing) else None)
            self._changed.set()
            self.reader.cancel()
            if subject:
                self.reader.read(subject)
            if self.reader.may_go_deep.is_set():
                self.results.follow(subject)
        if subject and not subject.opened.is_set():
            asyncio.get_running_loop().call_later(_BLINK_SECONDS, self._on_progress, subject)
        elif subject is None or subject is not self.screen.subject:
            self._display()
        self.screen.update_titles()
        self._offer_keys()

    def _subject_for(self, about: Standing | Entry) -> Subject:
        """A subject seen a moment ago keeps its place, its folds and what was seen of it."""
        key = about.key
        subject = earlier = self._subjects.pop(key, None)
        if subject is None or not _same(subject.about, about):
            subject = Subject(about)
            if earlier and earlier is self.screen.subject:
                subject.stream.bookmark = self.screen.diff.bookmark()
        self._subjects[key] = subject
        if len(self._subjects) > _KEPT_SUBJECTS:
            del self._subjects[next(iter(self._subjects))]
        return subject

    def _display(self) -> None:
        screen, subject, keys = self.screen, self.subject, self.look.keys
        screen.subject = subject
        stream = subject.shown if subject else Stream([], context=0)
        screen.diff.steady = bool(subject and subject.assessed)
        is_new = stream is not screen.diff.stream
        screen.diff.show(
            stream, subject.preamble(keys) if subject else welcome(self.snapshot, keys)
        )
        report, signals = (subject.report, subject.signals) if subject else (None, [])
        result, remark = (subject.result, subject.remark_on_checks()) if subject else (None, "")
        screen.checks.show(report, signals, result, remark)
        screen.files.with_findings = (
            {each.path for each in report.findings if not each.waiver} if report else set()
        )
        screen.files.with_signals = {each.path for each in signals}
        if is_new:
            screen.files.set_items(stream.sections, from_the_top=True)
            self.on_stream_change()
            entry = subject and subject.preview and subject.entry
            if subject and entry and entry.decision and entry.key in self.snapshot.unread:
                self.marks.set_viewed(subject, entry.decision.hash, True)
        screen.files.redraw()
        self.diff_moved()
        screen.rearrange()
        self._offer_keys()

    def _offer_keys(self) -> None:
        self.screen.footer.offer(hints_for(self.subject, self.screen.focus_name, self.snapshot))

    def _take_latest(self) -> None:
        if self.monitor.snapshot is not self.snapshot:
            self.take(self.monitor.snapshot)

    def _on_progress(self, subject: Subject) -> None:
        if subject is self.subject:
            self._changed.set()
            self._display()

    def _on_found(self, entries: list[Entry], remark: str) -> None:
        self.screen.journal.show_found(entries, remark)
        self._follow_selection()

    def _on_verdict(self) -> None:
        self.screen.plans.redraw()

    def _update_ages(self) -> None:
        self.screen.plans.redraw()
        self.screen.journal.redraw()


def _same(one: Standing | Entry, other: Standing | Entry) -> bool:
    return one is other or (isinstance(one, Entry) and one == other)
