"""Merging, forcing, rewinding and redoing, as a state machine: nothing is ever lost."""

import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.gate.reject import dismiss
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.maintenance.fsck import verify
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.undo.apply import UndoRequest, carry_out
from axiom_tui.review.undo.preview import preview_undo
from axiom_tui.store.store import Store
from tests.support.faults import killed_at_step
from tests.support.programs import git
from tests.support.projects import applied, files_of, sealed, write_files
from tests.support.writes import apply, make_repository, recover, write_context

PATHS = ["a.txt", "b.txt", "deep/er/c.txt"]
# Few values, so that digests recur; far apart, so that some merges succeed.
EDITS = st.tuples(st.sampled_from(PATHS), st.sampled_from([0, 3, None]), st.sampled_from("xy"))
EXPECTED_REFUSALS = Code.PREIMAGE_CHANGED, Code.CONFLICT


class Incident(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        make_repository(self.root)
        self.store = Store(self.root)
        write_files(self.root, {"a.txt": "0\n1\n2\n3\n", "b.txt": "0\r\n1\r\n2\r\n3"})
        (self.root / "a.txt").chmod(0o600)
        self.edited_by_hand = set()
        self.trees_before = {}
        """By an entry's key: each file that its write replaced, as it was."""

    @rule(edits=st.lists(EDITS, min_size=1, max_size=2), executable=st.booleans())
    def apply(self, edits, executable):
        files = {path: self.edited(path, line, letter) for path, line, letter in edits}
        before = files_of(self.root)
        applied(self.root, "plan", files, executable=files if executable else ())
        self.note_the_write(before)

    @rule(edit=EDITS)
    def edit_by_hand(self, edit):
        path, line, letter = edit
        self.edited_by_hand.add(path)
        if (content := self.edited(path, line, letter.upper())) is None:
            (self.root / path).unlink()
        else:
            write_files(self.root, {path: content})

    @rule()
    def clean(self):
        git(self.root, "clean", "-xfdq", "--", ".axiom")

    @rule(edit=EDITS, step=st.integers(0, 90))
    def crash_and_recover(self, edit, step):
        bundle = sealed(self.root, "plan", {edit[0]: self.edited(*edit), "b.txt": f"{step}\n"})
        before, writes = files_of(self.root), self.store.operations.writes_since(0)
        self.store.close()  # SQLite's locks do not survive a fork
        killed_at_step(step, partial(apply, self.root, bundle))
        recover(self.root)
        if len(self.store.operations.writes_since(0)) > len(writes):
            self.note_the_write(before)
            return
        assert files_of(self.root) == before
        if (plan := plan_state_of(self.store, bundle.manifest_digest)).waiting:
            dismiss(self.store, plan, write_context().actor)

    @precondition(lambda self: self.trees_before)
    @rule(
        back=st.integers(0, 3),
        strategy=st.sampled_from(["refuse", "merge", "force"]),
        and_later=st.booleans(),
        redo=st.booleans(),
    )
    def take_back(self, back, strategy, and_later, redo):
        entries = [entry for entry in whole_history(self.store) if entry.wrote]
        before = files_of(self.root)
        if not self.carry_out(UndoRequest(entries[back % len(entries)], strategy, and_later)):
            assert files_of(self.root) == before
        elif redo:
            assert self.carry_out(UndoRequest(self.newest_write()))
            assert files_of(self.root) == before

    @invariant()
    def the_log_agrees_with_the_tree(self):
        for path in set(PATHS) - self.edited_by_hand:
            for write in self.store.operations.writes_to(path)[:1]:
                (change,) = self.store.changes.of(write.id, path)
                assert change.after == self.store.tree.version(path)

    @invariant()
    def the_records_agree(self):
        assert verify(self.store).damage == []
        assert Inbox(self.store).scan() == []
        last_lines = {line.manifest_digest: line for line in self.store.chain.read().entries}
        for digest, line in last_lines.items():
            is_applied = self.store.operations.latest(digest).event == "applied"
            assert is_applied == (line.state == "committed")
            if journal := self.store.journals.load(digest):  # a clean may have taken it
                assert journal.phase == line.state
                assert self.store.journals.has_marker(digest) == is_applied

    def teardown(self):
        """Go back to before each write in turn: every version that it replaced must return."""
        for entry in self.store.operations.writes_since(0):
            self.carry_out(UndoRequest(entry, "force", and_later=True))
            now = files_of(self.root)
            for path, version in self.trees_before[entry.key].items():
                assert now.get(path, [None])[0] == (version and version[0])
        self.store.close()
        shutil.rmtree(self.root)

    def edited(self, path, line, letter):
        file = self.root / path
        if not file.exists():
            return f"{letter}\n1\n2\n3\n".encode()
        lines = file.read_bytes().splitlines(keepends=True)
        return (
            None
            if line is None
            else b"".join([*lines[:line], f"{letter}\n".encode(), *lines[line + 1 :]])
        )

    def carry_out(self, request):
        before, offer = files_of(self.root), None
        with suppress(AxiomError):  # an entry that a later one has overtaken
            offer = preview_undo(self.store, request)
        if offer is None:
            return False
        if offer.blocker:
            assert request.strategy != "force"
            assert offer.blocker.code in EXPECTED_REFUSALS
            return False
        carry_out(self.store, request, offer.preview.digest, write_context(), offer.changes)
        expected = {path: (sha256_hex(data), mode) for path, (data, mode) in before.items()}
        expected |= {path: after for path, _, after in offer.changes}
        written = {
            path: (sha256_hex(data), mode) for path, (data, mode) in files_of(self.root).items()
        }
        assert written == {path: version for path, version in expected.items() if version}
        self.note_the_write(before)
        return True

    def newest_write(self):
        return self.store.operations.writes_since(0)[0]

    def note_the_write(self, before):
        now = files_of(self.root)
        replaced = {path: before.get(path) for path in PATHS if before.get(path) != now.get(path)}
        self.trees_before[self.newest_write().key] = replaced
        self.edited_by_hand -= replaced.keys()


TestIncident = Incident.TestCase
TestIncident.settings = settings(max_examples=12, stateful_step_count=12)
