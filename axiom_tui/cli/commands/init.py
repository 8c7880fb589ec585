"""`axiom-tui init`."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from axiom_tui.agents.ancestry import require_no_agent
from axiom_tui.agents.setup.agents import AGENTS, Agent, agents_used_in
from axiom_tui.agents.setup.doctor.checks import FOREIGN_SERVER_RISK
from axiom_tui.agents.setup.doctor.coverage import unreadable_files
from axiom_tui.agents.setup.init import apply, plan
from axiom_tui.agents.setup.init.plan import SetupChanges
from axiom_tui.agents.setup.policy import about_gate
from axiom_tui.agents.setup.program import NAME, is_on_path
from axiom_tui.agents.setup.user_files import LAUNCHER
from axiom_tui.cli import init_changes, init_review
from axiom_tui.cli.ask import answer_to
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.launch import at_terminal
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.pager import page
from axiom_tui.engine.checks.layers.stack import load_layers
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.turn import ReviewMode
from axiom_tui.model.wording import count, some
from axiom_tui.store.review_mode import chosen_review_mode, set_review_mode

_AGENT_NAMES = click.Choice(list(AGENTS))


@project_command("init")
@click.option(
    "--agent",
    "names",
    type=_AGENT_NAMES,
    multiple=True,
    help="Repeat it for several. Default: the agents that the project uses.",
)
@click.option(
    "--review",
    "mode",
    type=click.Choice(init_review.MODES),
    help="Approve each edit before it is written, or review each turn's work as a whole.",
)
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Print the whole diff, and change nothing.")
@click.option("--remove", is_flag=True, help="Undo `init`. The review history stays.")
@click.option("--replace-axiom", is_flag=True, help="Take out AXIOM's own server and hook.")
@click.option(
    "--user-settings/--no-user-settings",
    default=True,
    help="Whether your own settings get the entry that holds an agent started in a subfolder.",
)
def init_command(
    call: CommandContext,
    names: Sequence[str],
    mode: ReviewMode | None,
    yes: bool,
    dry_run: bool,
    remove: bool,
    replace_axiom: bool,
    user_settings: bool,
) -> int:
    """Set up the project's coding agents so that their edits wait for your review."""
    if not dry_run:
        require_no_agent(call.project.root, anywhere=True)
    if remove and (replace_axiom or mode):
        other = "--review" if mode else "--replace-axiom"
        raise AxiomError(Code.USAGE, f"Pass --remove or {other}, not both.")
    root = call.project.root
    agents = [agent for agent in AGENTS.values() if agent.name in names]
    foreign_entries: list[str] = []
    if remove:
        agents = agents or list(AGENTS.values())
        others = [agent for agent in AGENTS.values() if agent not in agents]
        changes = plan.plan_removal(call.store, agents, others)
    else:
        agents = agents or agents_used_in(root) or [_ask_for_agent(call)]
        call.say(f"Agents: {', '.join(agent.title for agent in agents)}")
        foreign_entries = plan.foreign_entries_of(root, agents)
        if foreign_entries and not (replace_axiom or yes or dry_run) and _can_ask(call):
            replace_axiom = _offer_to_replace(call, foreign_entries)
        changes = plan.plan_wiring(call.store, agents, replace_axiom, user_settings)

    diff = init_changes.diff_lines(root, changes) if dry_run else ()
    for line in (*diff, *init_changes.summary_lines(root, changes, remove)):
        call.write(line)
    enforced, policy_warnings = (
        (None, []) if remove else _policy(root, replace_axiom and bool(foreign_entries))
    )
    _conclude(call, enforced, policy_warnings, [])
    writes = bool(changes) and not dry_run
    if writes and not yes and not _confirm(call, changes):
        call.say("Nothing was changed.")
        return REFUSED
    sets_up, chosen = not (remove or dry_run), chosen_review_mode(call.store.data)
    if sets_up and not (mode or chosen or yes) and _can_ask(call):
        mode = init_review.ask_for_mode(call)
    if writes:
        (apply.unwire if remove else apply.wire)(call.store, changes)
    if sets_up and mode and mode != chosen:
        set_review_mode(call.store.data, mode)
        writes = True
    mode = mode or chosen or "edit"

    kept_entries = [] if replace_axiom else foreign_entries
    warnings = _kept(changes) if remove else _warnings(root, agents, kept_entries)
    warnings += init_review.scan_for_the_first_time(call) if sets_up else []
    steps = _next_steps(agents, mode) if sets_up else []
    call.answer(
        {
            "root": str(root),
            "agents": [agent.name for agent in agents],
            "written": writes,
            "reviewMode": mode,
            "files": [init_changes.edit_to_wire(edit) for edit in changes.edits],
            "gate": enforced,
            "warnings": policy_warnings + warnings,
            "next": steps,
        }
    )
    about_mode = "" if remove else f" {init_review.about_mode(mode, dry_run)}"
    _conclude(call, _outcome(changes, remove, dry_run) + about_mode, warnings, steps)
    return 0


def _policy(root: Path, replaces_axiom: bool) -> tuple[str | None, list[str]]:
    """What our hook will enforce, and what it will not. It is said before anything is changed."""
    try:
        layers = load_layers(root)
    except AxiomError as error:
        return None, [f"Until the policy can be used, the hook stops edits and commands. {error}"]
    if replaces_axiom and layers.gate is None:
        built_in = (
            "No layer of axiom.json has a `gate`, so the built-in rules of AXIOM's hook end with "
            'it. To keep them, put {"gate": {"mode": "enforce"}} into .axiom/axiom.json.'
        )
        return None, [*layers.warnings, built_in]
    return about_gate(layers), layers.warnings


def _conclude(
    call: CommandContext, outcome: str | None, warnings: list[str], steps: list[str]
) -> None:
    if outcome:
        call.say(outcome)
    for warning in warnings:
        call.say(warning, "yellow")
    for number, step in enumerate(steps, start=1):
        call.say(f"  {number}. {step}")


def _can_ask(call: CommandContext) -> bool:
    return at_terminal() and not call.as_json


def _ask_for_agent(call: CommandContext) -> Agent:
    none_found = f"Found no sign of a coding agent in {call.project.root}."
    if not _can_ask(call):
        raise AxiomError(Code.USAGE, f"{none_found} Name yours: --agent {'|'.join(AGENTS)}.")
    call.say(none_found)
    try:
        return AGENTS[click.prompt("Which one do you use?", type=_AGENT_NAMES)]
    except click.Abort as abort:
        raise KeyboardInterrupt from abort


def _agrees(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort as abort:
        raise KeyboardInterrupt from abort


def _offer_to_replace(call: CommandContext, foreign_entries: list[str]) -> bool:
    call.say(f"AXIOM itself is set up here: {', '.join(foreign_entries)}. {FOREIGN_SERVER_RISK}")
    return _agrees("Replace it? `init --remove` brings it back.")


def _confirm(call: CommandContext, changes: SetupChanges) -> bool:
    if not _can_ask(call):
        message = "Nothing was changed. Pass --yes to make the changes, or --dry-run to see them."
        raise AxiomError(Code.USAGE, message)
    question = "Make these changes? [y/N, or d for the diff]: "
    while (answer := answer_to(question).lower()) not in ("y", "yes", "n", "no", ""):
        if answer in ("d", "diff"):
            page(list(init_changes.diff_lines(call.project.root, changes)), rows_kept_free=2)
    return answer in ("y", "yes")


def _outcome(changes: SetupChanges, remove: bool, dry_run: bool) -> str:
    if not changes:
        return "There is nothing to remove." if remove else "Everything is set up already."
    if dry_run:
        return "Nothing was changed. Run it without --dry-run to make these changes."
    files = count(len(changes.edits), "file")
    return f"Took our entries out of {files}." if remove else f"Changed {files}."


def _warnings(root: Path, agents: Sequence[Agent], foreign_entries: list[str]) -> list[str]:
    warnings = []
    if foreign_entries:
        warnings.append(
            f"AXIOM itself stays set up: {', '.join(foreign_entries)}. {FOREIGN_SERVER_RISK} "
            "`axiom-tui init --replace-axiom` takes it out."
        )
    if not is_on_path():
        launched = f"The entries reach it through {LAUNCHER}, which needs a POSIX shell."
        stopped = "Until it is, the agent's calls are stopped."
        warnings.append(
            f"{NAME} is not on the PATH outside its own environment. "
            f"{stopped if os.name == 'nt' else launched} pipx and `uv tool` put it on the PATH."
        )
    problems = [problem for agent in agents for problem in unreadable_files(root, agent)]
    return warnings + [f"{cause} It runs no hook from there. {fix}" for cause, fix in problems]


def _kept(changes: SetupChanges) -> list[str]:
    warnings = []
    for name, projects in changes.kept_for.items():
        if present := [each for each in projects if os.path.isdir(each)]:
            warnings.append(f"{name} stays as it is, since it also serves {some(present)}.")
        else:
            warnings.append(
                f"{name} stays as it is, since {some(projects)} may only have been moved. "
                "If that project is gone, run this command again."
            )
    return warnings


def _next_steps(agents: Sequence[Agent], mode: ReviewMode) -> list[str]:
    # In turn mode the hook allows nothing itself, so the agent's own prompts still apply.
    accepting = [
        f"Put {agent.title} in its accept-edits mode, or it asks you about each edit: "
        f"{agent.accepts_edits}."
        for agent in agents
        if mode == "turn"
    ]
    return [
        f"Run `axiom-tui` and leave it open: {mode}s wait there for you.",
        *(f"{agent.title}: {agent.next_step}" for agent in agents),
        *accepting,
        "Run `axiom-tui doctor` to test the wiring.",
    ]
