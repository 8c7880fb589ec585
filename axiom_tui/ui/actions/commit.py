"""Committing the selected entry or turn, or all that is approved."""

from functools import partial
from typing import NamedTuple

from axiom_tui.engine.write.context import Progress, WriteContext
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.commit.choice import choice_of_entry
from axiom_tui.review.commit.draft import Draft
from axiom_tui.review.commit.make import make_commit, prepare_commit
from axiom_tui.review.commit.message import edited_message, first_message, keep_message
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.project import Project
from axiom_tui.store.git.work.commit import Landed, Terminal, signs_commits
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.dialogs.commit import CommitDialog
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.terminal.lending import terminal_lent
from axiom_tui.ui.widgets.paragraphs import quote, say


class _Offer(NamedTuple):
    project: Project
    draft: Draft
    files: list[FileChange]
    message: str
    is_signed: bool


class CommitActions(Actions):
    async def do_commit(self) -> None:
        """Away from the journal there is nothing to choose, so it takes all."""
        selection = self._controller.selection
        if selection and selection.entry:
            await self._prepare(self._controller.project_of(selection.entry), selection.entry)
        else:
            await self.do_commit_all()

    async def do_commit_all(self) -> None:
        """With several roots, of the selection's if that has any, or else of the first that has."""
        controller = self._controller
        selected = (
            [controller.project_of(controller.selection.about)] if controller.selection else []
        )
        projects = [*selected, *controller.projects.values()]
        with_work = (each for each in projects if controller.monitor.snapshot_of(each).uncommitted)
        await self._prepare(next(with_work, projects[0]), None)

    async def _prepare(self, project: Project, entry: Operation | None) -> None:
        def work() -> _Offer:
            store = project.store
            choices = [choice_of_entry(store, entry)] if entry else []
            draft = prepare_commit(store, choices, WriteContext(project.actor("tui")))
            message = first_message(store, draft)
            return _Offer(
                project, draft, draft.diff(), message, signs_commits(draft.repository.top)
            )

        async def show(offer: _Offer) -> None:
            remarks = [*map(str, offer.draft.left_out), *offer.draft.warnings]
            if offer.files:
                await self._ask(offer, offer.message)
            elif remarks:
                body = [say(each, lead="! ") for each in remarks]
                await self._app.push_screen(Notice(self._ui, "Nothing to commit", body, "warning"))
            elif entry:
                key = self._ui.keys.label("commit_all")
                self._tell(
                    f"Nothing of this is left to commit. {key} commits all that is approved."
                )
            else:
                self._tell("Nothing that was approved is left to commit.")

        await self._tasks.read("Commit", work, show)

    async def _ask(self, offer: _Offer, message: str) -> None:
        commit, edit = partial(self._commit, offer), partial(self._edit, offer)
        dialog = CommitDialog(self._ui, offer.draft, offer.files, message, commit, edit)
        await self._app.push_screen(dialog)

    async def _edit(self, offer: _Offer, message: str) -> None:
        edited, problem = message, None
        with terminal_lent(self._app):
            try:
                edited = edited_message(offer.draft, message)
                if edited:
                    keep_message(offer.project.store, offer.draft, edited)
            except (AxiomError, OSError) as error:  # the app is resumed only if this ends well
                problem = coded(error)
        if edited:
            await self._ask(offer, edited)
        else:
            self._tell("The message was empty, so nothing was committed.")
        if problem:
            await self._app.push_screen(Notice(self._ui, "Commit", [say(problem.message)]))

    async def _commit(self, offer: _Offer, message: str) -> None:
        def work(progress: Progress) -> Landed | AxiomError:
            context = WriteContext(offer.project.actor("tui"), progress=progress)
            terminal: Terminal = "prompts" if offer.is_signed else "none"
            try:
                return make_commit(offer.project.store, offer.draft, message, context, terminal)
            except (AxiomError, OSError) as error:
                return coded(error)

        write = self._tasks.write_at_the_terminal if offer.is_signed else self._tasks.write
        await write("Commit", work, partial(self._report, offer.draft))

    async def _report(self, draft: Draft, outcome: Landed | AxiomError) -> None:
        if isinstance(outcome, AxiomError):
            said, warnings = outcome.details.get("output"), outcome.details.get("warnings", [])
            body = [say(outcome.message), *(say(each, "warning", lead="! ") for each in warnings)]
            body += quote(said) if said else []
            await self._app.push_screen(Notice(self._ui, "Nothing was committed", body))
            return
        done = (
            f"Committed {count(len(draft.files), 'file')} to {draft.place} as {outcome.commit[:7]}."
        )
        self._tell(done, "good")
        if outcome.warnings:
            body = [say(done), *(say(each, "warning", lead="! ") for each in outcome.warnings)]
            await self._app.push_screen(Notice(self._ui, "Committed", body, "warning"))
