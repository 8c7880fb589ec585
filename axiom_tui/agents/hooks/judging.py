"""From a call's edits to a ruling: find the project and the files, then hold or journal."""

import json
from pathlib import Path

from axiom_tui.agents.hooks.call import Call
from axiom_tui.agents.hooks.edits import Edit
from axiom_tui.agents.hooks.holding import Request, after_edit, hold_edit
from axiom_tui.agents.hooks.options import Options
from axiom_tui.agents.hooks.prediction import Step, draft_from, paths_of, steps_of
from axiom_tui.agents.hooks.ruling import Ruling
from axiom_tui.agents.hooks.targets import Targets
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.review.workspace import Workspace
from axiom_tui.store.store import enclosing_root


def judge(call: Call, agent: str, edits: list[Edit], options: Options, until: float) -> Ruling:
    """`until` is when to stop waiting, by the monotonic clock."""
    try:
        with Workspace(_root(call, options), options.profile) as workspace:
            steps = steps_of(edits, Targets(workspace.root, Path(call.cwd)))
            if not steps:
                return Ruling("abstain")
            request = Request(
                agent,
                call.run,
                _fingerprint(steps),
                paths_of(steps),
                lambda: draft_from(steps, workspace.root),
            )
            if call.is_before:
                return hold_edit(workspace, request, until)
            return Ruling("abstain", after_edit(workspace.store, request, call.failed))
    except (AxiomError, OSError) as error:
        if call.is_before:
            return Ruling("deny", f"Nothing was written. {coded(error)}")
        return Ruling("abstain", f"The edit is not journaled. Tell your user: {coded(error)}")


def _root(call: Call, options: Options) -> Path:
    if options.root == "":  # an unset shell variable must not mean the current folder
        message = "The hook's --root is empty. Ask your user to run `axiom-tui doctor`."
        raise AxiomError(Code.ROOT_REQUIRED, message)
    return Path(options.root) if options.root else enclosing_root(Path(call.cwd))


def _fingerprint(steps: list[Step]) -> str:
    """Of what is asked, not of who asks, so a call that arrives twice has one review."""
    parts = []
    for step in steps:
        asked = {key: value for key, value in vars(step).items() if key != "habits"}
        parts += [type(step).__name__, json.dumps(asked, default=vars)]
    return fingerprint(*parts)
