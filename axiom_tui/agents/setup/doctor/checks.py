"""What `doctor` examines. It writes nothing in the project."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from axiom_tui.agents.run.mount import mount_problem
from axiom_tui.agents.setup.agents import AGENTS, Agent, agents_used_in
from axiom_tui.agents.setup.doctor import probes
from axiom_tui.agents.setup.doctor.coverage import (
    unreadable_files,
    why_not_held,
    why_not_held_below,
)
from axiom_tui.agents.setup.doctor.probes import ProbeError
from axiom_tui.agents.setup.entries.base import RUN_INIT, Caution, read_source
from axiom_tui.agents.setup.entries.server import runs_axiom
from axiom_tui.agents.setup.init import runtime_data
from axiom_tui.agents.setup.init.plan import foreign_entries_of, is_wired, setup_of
from axiom_tui.agents.setup.policy import about_gate, about_layer, why_nothing_can_pass
from axiom_tui.agents.setup.program import NAME, Invocation, is_this_installation, locate
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.engine.checks.layers.stack import load_layers
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.wording import some
from axiom_tui.review.maintenance.fsck import verify
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.db.connection import SCAN_PROBLEM
from axiom_tui.store.policy_files import ORGANISATION_VARIABLE, may_exist, organisations_file
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.review_mode import review_mode
from axiom_tui.store.store import Store

FOREIGN_SERVER_RISK = "AXIOM does not know your decisions, and can apply what you rejected."

_RESET_ENTRY = "Correct the entry, or delete it and run `axiom-tui init`."
_WIRE_OR_RUN = f"{RUN_INIT} An agent that you start with `axiom-tui run` needs no wiring."
_ONLY_RUN = "Only what an agent writes under `axiom-tui run` waits for you."
_MODES = {
    "edit": "Each edit waits for you. `init --review turn` changes that.",
    "turn": "Edits go through, and each turn waits for you. `init --review edit` changes that.",
}


_Status = Literal["ok", "info", "warn", "fail"]


class Diagnosis(NamedTuple):
    status: _Status
    subject: str
    message: str
    fix: str | None = None


def examine(project: Project, folder: Path) -> list[Diagnosis]:
    """`folder` is where the agents would start."""
    store, root, used = project.store, project.root, agents_used_in(project.root)
    pending: list[Diagnosis | Future[Diagnosis]] = []
    is_any_wired = False
    with ThreadPoolExecutor() as pool:
        trials = _Trials(root, pool)
        for agent in AGENTS.values():
            try:
                if is_wired(root, agent):
                    is_any_wired = True
                    pending += _examine_agent(root, folder, agent, trials)
                elif agent in used:
                    fix = f"If you use it, run `axiom-tui init --agent {agent.name}`."
                    message = "It is not wired: its edits are not held."
                    pending.append(Diagnosis("warn", agent.name, message, fix))
            except (AxiomError, OSError) as error:
                is_any_wired = True
                pending.append(_failure(agent.name, "Its configuration cannot be read.", error))
        if not is_any_wired and not store.data.entries(layout.WORKSPACES):
            pending.append(Diagnosis("fail", "agents", "No agent is wired.", _WIRE_OR_RUN))
        try:
            pending += _examine_store(store, is_any_wired)
        except (AxiomError, OSError) as error:
            pending.append(_failure("store", "It cannot be used.", error))
        results = [each.result() if isinstance(each, Future) else each for each in pending]
    closed = "It is not open. Run `axiom-tui` before an agent edits."
    return [
        *results,
        *_examine_policy(project),
        _examine_mount(),
        Diagnosis("info", "app", "It is open." if app_is_open(store.data) else closed),
    ]


class _Trials:
    """Runs the commands side by side. What is slow, and the same for every agent, runs once."""

    def __init__(self, root: Path, pool: ThreadPoolExecutor) -> None:
        self._root, self._pool = root, pool
        self._servers: dict[Invocation, Future[list[str]]] = {}
        self._has_held_an_edit = not probes.sample_edit_can_pass()

    def hooks(self, agent: Agent, invocations: list[Invocation]) -> Future[Diagnosis]:
        holds_an_edit, self._has_held_an_edit = not self._has_held_an_edit, True
        return self._pool.submit(_try_hooks, agent, invocations, holds_an_edit)

    def server(self, agent: Agent, invocation: Invocation) -> Future[Diagnosis]:
        common = invocation
        if invocation.option("--root") == agent.server.root_variable:
            common = common.without_option("--root")
        if invocation.option("--tools") == "core":
            common = common.without_option("--tools")
        if common not in self._servers:
            self._servers[common] = self._pool.submit(probes.list_tools, common, self._root)
        return self._pool.submit(_server_result, agent, invocation, self._servers[common])


def _failure(subject: str, message: str, error: Exception) -> Diagnosis:
    return Diagnosis("fail", subject, message, coded(error).message)


def _examine_agent(
    root: Path, folder: Path, agent: Agent, trials: _Trials
) -> Iterator[Diagnosis | Future[Diagnosis]]:
    server = agent.server.invocation(read_source(root, agent.server.file))
    hooks = [hook.invocation(read_source(root, hook.file)) for hook in agent.hooks]
    user_hook = agent.user_hooks[0]
    users = user_hook.invocation(read_source(root, user_hook.file))
    invocations = list(dict.fromkeys(filter(None, [*hooks, users])))
    other_programs = list(_other_programs(agent, [*invocations, *([server] if server else [])]))
    tried = [trials.server(agent, server)] if server and not other_programs else []
    if all(hooks) and not other_programs:
        tried.insert(0, trials.hooks(agent, invocations))

    failures = list(_problems_in_files(root, agent))
    files = dict.fromkeys(part.file for part in agent.parts if (root / part.file).exists())
    in_order = Diagnosis("ok", f"{agent.name} files", f"Our entries are in {', '.join(files)}.")
    yield from failures or [in_order]
    yield from _foreign_entries(root, agent)
    yield from other_programs
    for cause, fix in unreadable_files(root, agent):
        yield Diagnosis("warn", f"{agent.name} files", cause, fix)
    yield _coverage(root, folder, agent)
    yield from tried


def _problems_in_files(root: Path, agent: Agent) -> Iterator[Diagnosis]:
    setup = setup_of(root, agent)
    for part in agent.parts:
        for problem in part.problems(read_source(root, part.file), setup):
            status: _Status = "warn" if isinstance(problem, Caution) else "fail"
            message = f"{part.file}: {problem.cause}"
            yield Diagnosis(status, f"{agent.name} files", message, problem.fix)


def _coverage(root: Path, folder: Path, agent: Agent) -> Diagnosis:
    subject = f"{agent.name} here"
    if problem := why_not_held(root, folder, agent):
        message = f"Started in this folder, its edits are not held. {problem.cause}"
        return Diagnosis("fail", subject, message, problem.fix)
    if problem := why_not_held_below(root, agent):
        place = "a subfolder" if agent.starts_in == "folder" else "a submodule or a nested clone"
        message = f"Started in {place}, its edits are not held. {problem.cause}"
        return Diagnosis("warn", subject, message, problem.fix)
    return Diagnosis("ok", subject, "It runs the hook when it starts in this folder or below.")


def _foreign_entries(root: Path, agent: Agent) -> Iterator[Diagnosis]:
    subject = f"{agent.name} and AXIOM"
    if foreign_entries := foreign_entries_of(root, [agent]):
        message = f"AXIOM itself is set up: {', '.join(foreign_entries)}. {FOREIGN_SERVER_RISK}"
        yield Diagnosis("warn", subject, message, "Run `axiom-tui init --replace-axiom`.")
    file = agent.user_servers
    servers = agent.personal_servers(root)
    if foreign_entries := [f"server `{name}`" for name in servers if runs_axiom(servers[name])]:
        message = (
            f"AXIOM itself is set up: {', '.join(foreign_entries)} in {file}. {FOREIGN_SERVER_RISK}"
        )
        yield Diagnosis("warn", subject, message, f"Take it out of {file}.")


def _other_programs(agent: Agent, invocations: list[Invocation]) -> Iterator[Diagnosis]:
    for program in dict.fromkeys(invocation.program for invocation in invocations):
        if is_this_installation(program):
            continue
        name = program[0] if len(program) == 1 else NAME
        found = locate(program)
        place = "" if str(found) == name else f"{found}, "
        cause = f"is {place}not this installation, so it was not run" if found else "is not found"
        yield Diagnosis("fail", f"{agent.name} command", f"{name} {cause}.", RUN_INIT)


def _try_hooks(agent: Agent, invocations: list[Invocation], holds_an_edit: bool) -> Diagnosis:
    subject = f"{agent.name} hook"
    hooks = [probes.ConfiguredHook(agent.name, invocation) for invocation in invocations]
    try:
        probes.try_hooks(hooks, holds_an_edit)
    except ProbeError as error:
        return Diagnosis("fail", subject, str(error), _RESET_ENTRY)
    except (AxiomError, OSError) as error:
        return _failure(subject, "It could not be tried in a scratch project.", error)
    held = " It held, allowed and journaled an edit." if holds_an_edit else ""
    return Diagnosis("ok", subject, f"It denied a faulty call in the agent's own format.{held}")


def _server_result(agent: Agent, invocation: Invocation, tools: Future[list[str]]) -> Diagnosis:
    subject = f"{agent.name} server"
    try:
        tools.result()
    except ProbeError as error:
        return Diagnosis("fail", subject, str(error), _RESET_ENTRY)
    message = "It started and listed its tools."
    if invocation.option("--autonomy") == "auto":
        fix = "Take `--autonomy auto` out of its entry to review them."
        return Diagnosis("warn", subject, f"{message} Its writes do not wait for you.", fix)
    return Diagnosis("ok", subject, message)


def _examine_mount() -> Diagnosis:
    if problem := mount_problem():
        message = (
            "It gets no mount. The agent works in the copy's own folder, and a write to the "
            "project's path lands unreviewed."
        )
        return Diagnosis("info", "run", message, problem)
    return Diagnosis("ok", "run", "bubblewrap mounts a workspace at the project's path.")


def _examine_store(store: Store, is_any_wired: bool) -> Iterator[Diagnosis]:
    if not store.data.exists(layout.DATABASE):  # looking inside would make one
        yield Diagnosis(
            "info", "store", "There is none yet. A wired agent's first session makes it."
        )
        return
    yield from _examine_git(store.root)
    store.database.require_writable()
    mode = _MODES[review_mode(store.data)] if is_any_wired else _ONLY_RUN
    yield Diagnosis("info", "review", mode)
    if problem := store.database.recall(SCAN_PROBLEM):
        yield Diagnosis(
            "warn", "scan", problem, "Fix that, then run `axiom-tui init` to scan again."
        )
    if damage := verify(store).damage:
        message = f"{damage[0].path}: {damage[0].message}"
        yield Diagnosis("fail", "store", message, "`axiom-tui verify` lists all the damage.")
    else:
        yield Diagnosis("ok", "store", "It is whole and writable.")


def _examine_policy(project: Project) -> Iterator[Diagnosis]:
    store = project.store
    try:
        layers = load_layers(store.root)
        load_floor(store.tree)
    except AxiomError as error:
        yield _failure("policy", "It cannot be used, so nothing can be approved.", error)
        return
    yield from (Diagnosis("ok", "policy", about_layer(each)) for each in layers.in_force)
    if enforced := about_gate(layers):
        yield Diagnosis("info", "policy", enforced)
    yield from (Diagnosis("warn", "policy", each) for each in layers.warnings)
    for cause in why_nothing_can_pass(project):
        yield Diagnosis("fail", "policy", cause, "Do that first: until then, no plan can pass.")
    if os.environ.get(ORGANISATION_VARIABLE) and not may_exist(file := organisations_file()):
        yield Diagnosis("info", "policy", f"{ORGANISATION_VARIABLE} names {file}, which is absent.")


def _examine_git(root: Path) -> Iterator[Diagnosis]:
    if exposed := runtime_data.runtime_data_not_ignored(root):
        fix = f"{RUN_INIT} If that changes nothing, remove the `!` lines in {layout.IGNORE_FILE}."
        yield Diagnosis("fail", "git", f"It does not ignore {some(exposed)}.", fix)
    elif tracked := runtime_data.runtime_data_tracked(root):
        fix = "Untrack it with `git rm --cached`."
        yield Diagnosis("fail", "git", f"It tracks runtime data: {some(tracked)}.", fix)
    else:
        yield Diagnosis("ok", "git", "No runtime data can be committed by accident.")
    if runtime_data.policy_is_ignored(root):
        message = f"It ignores {layout.CONFIG} or the profiles, so your team does not get them."
        yield Diagnosis("warn", "git", message, "To share them, stop ignoring all of .axiom/.")
