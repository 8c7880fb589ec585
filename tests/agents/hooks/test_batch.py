"""Edits that the hook holds, approved together."""

from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.project import Project
from tests.support.decisions import approving_together, batch_of
from tests.support.hook_payloads import payload
from tests.support.projects import write_files


def test_the_gate_writes_held_edits_and_stops_their_tools(watched, hook):
    write_files(watched, {"cart.py": "rate = 19\nfee = 1\n"})
    held = []
    for old, new in [("19", "21"), ("fee = 1", "fee = 2")]:
        arguments = {"file_path": str(watched / "cart.py"), "old_string": old, "new_string": new}
        held.append(hook(payload("claude", watched, "Edit", arguments, run=f"run-{len(held)}")))
        held[-1].waits(watched, count=len(held))

    with Project(watched) as project:
        approving_together(project, batch_of(project, *Inbox(project.store).scan()))

    assert (watched / "cart.py").read_text() == "rate = 21\nfee = 2\n"
    assert "approved this edit, and it is already written" in held[0].denial()
    assert "your edit was merged into it" in held[1].denial()
