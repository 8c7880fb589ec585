"""What `doctor` examines. It writes nothing in the project."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from axiom_tui.agents.setup import probes, runtime_data
from axiom_tui.agents.setup.catalogue import AGENTS, Agent, agents_used_in
from axiom_tui.agents.setup.child import ProbeError
from axiom_tui.agents.setup.part import RUN_INIT, document_of, read_source
from axiom_tui.agents.setup.planning import is_wired, rivals_of, site_of
from axiom_tui.agents.setup.program import Invocation, is_this_installation
from axiom_tui.agents.setup.server_part import runs_axiom
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.wording import count, some
from axiom_tui.review.health import verify
from axiom_tui.store import layout
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.store import Store

FOREIGN_SERVER_RISK = "AXIOM does not know your decisions, and can apply what you rejected."

_RESET_ENTRY = "Correct the entry, or delete it and run `axiom-tui init`."


class Result(NamedTuple):
    status: Literal["ok", "info", "warn", "fail"]
    subject: str
    message: str
    fix: str | None = None


def examine(store: Store) -> Iterator[Result]:
    used, examined = agents_used_in(store.root), False
    for agent in AGENTS.values():
        try:
            if is_wired(store.root, agent):
                examined = True
                yield from _examine_agent(store.root, agent)
            elif agent in used:
                fix = f"If you use it, run `axiom-tui init --agent {agent.name}`."
                yield Result("warn", agent.name, "It is not wired: its edits are not held.", fix)
        except (AxiomError, OSError) as error:
            examined = True
            yield _failure(agent.name, "Its configuration cannot be read.", error)
    if not examined:
        yield Result("fail", "agents", "No agent is wired.", RUN_INIT)
    try:
        yield from _examine_store(store)
    except (AxiomError, OSError) as error:
        yield _failure("store", "It cannot be used.", error)
    if app_is_open(store.tree):
        yield Result("info", "app", "It is open.")
    else:
        yield Result("info", "app", "It is not open. Run `axiom-tui` before an agent edits.")


def _failure(subject: str, message: str, error: Exception) -> Result:
    return Result("fail", subject, message, coded(error).message)


def _examine_agent(root: Path, agent: Agent) -> Iterator[Result]:
    failures = [*_faults_in_files(root, agent), *_hooks_switched_off(root, agent)]
    files = dict.fromkeys(part.file for part in agent.parts if (root / part.file).exists())
    in_order = Result("ok", f"{agent.name} files", f"Our entries are in {', '.join(files)}.")
    yield from failures or [in_order]
    yield from _rivals(root, agent)

    server = agent.server.invocation(read_source(root, agent.server.file))
    hooks = [
        probes.ConfiguredHook(agent.name, hook.event, invocation)
        for hook in agent.hooks
        if (invocation := hook.invocation(read_source(root, hook.file)))
    ]
    invocations = [*(hook.invocation for hook in hooks), *([server] if server else [])]
    strangers = list(_other_programs(agent, invocations))
    yield from strangers
    if not strangers and len(hooks) == len(agent.hooks):
        yield _try_hooks(agent, hooks)
    if not strangers and server:
        yield _try_server(root, agent, server)


def _faults_in_files(root: Path, agent: Agent) -> Iterator[Result]:
    site = site_of(root, agent)
    for part in agent.parts:
        for cause, fix in part.problems(read_source(root, part.file), site):
            yield Result("fail", f"{agent.name} files", f"{part.file}: {cause}", fix)


def _hooks_switched_off(root: Path, agent: Agent) -> Iterator[Result]:
    for switch in agent.off_switches:
        for file in switch.files:
            value = document_of(read_source(root, file)).get(switch.keys)
            if value is switch.off:
                setting = ".".join(map(str, switch.keys))
                message = f"{file}: `{setting}` turns hooks off, so edits are not held."
                yield Result("fail", f"{agent.name} files", message, "Remove that setting.")
            if value is not None:
                break


def _rivals(root: Path, agent: Agent) -> Iterator[Result]:
    subject = f"{agent.name} and AXIOM"
    if rivals := rivals_of(root, [agent]):
        message = f"AXIOM itself is set up: {', '.join(rivals)}. {FOREIGN_SERVER_RISK}"
        yield Result("warn", subject, message, "Run `axiom-tui init --replace-axiom`.")
    file = agent.user_servers
    servers = agent.personal_servers(root)
    if rivals := [f"server `{name}`" for name in servers if runs_axiom(servers[name])]:
        message = f"AXIOM itself is set up: {', '.join(rivals)} in {file}. {FOREIGN_SERVER_RISK}"
        yield Result("warn", subject, message, f"Take it out of {file}.")


def _other_programs(agent: Agent, invocations: list[Invocation]) -> Iterator[Result]:
    for program in dict.fromkeys(invocation.program for invocation in invocations):
        if is_this_installation(program):
            continue
        found = shutil.which(program[0])
        cause = f"is {found}, not this installation, so it was not run" if found else "is not found"
        yield Result("fail", f"{agent.name} command", f"{program[0]} {cause}.", RUN_INIT)


def _try_hooks(agent: Agent, hooks: list[probes.ConfiguredHook]) -> Result:
    subject = f"{agent.name} hook"
    try:
        probes.try_hooks(before=hooks[0], after=hooks[1])
    except ProbeError as error:
        return Result("fail", subject, str(error), _RESET_ENTRY)
    except (AxiomError, OSError) as error:
        return _failure(subject, "It could not be tried in a scratch project.", error)
    message = "It denied an edit to .axiom/. It held, allowed and journaled another."
    return Result("ok", subject, message)


def _try_server(root: Path, agent: Agent, invocation: Invocation) -> Result:
    subject = f"{agent.name} server"
    try:
        tools = probes.list_tools(invocation, root, agent.server.root_variable)
    except ProbeError as error:
        return Result("fail", subject, str(error), _RESET_ENTRY)
    message = f"It started and listed {count(len(tools), 'tool')}."
    if invocation.option("--autonomy") == "auto":
        fix = "Take `--autonomy auto` out of its entry to review them."
        return Result("warn", subject, f"{message} Its writes do not wait for you.", fix)
    return Result("ok", subject, message)


def _examine_store(store: Store) -> Iterator[Result]:
    if not store.tree.exists(layout.DATABASE):  # looking inside would make one
        yield Result("fail", "store", "There is no review database.", RUN_INIT)
        return
    yield from _examine_git(store.root)
    store.database.require_writable()
    load_floor(store.tree)
    if damage := verify(store).damage:
        message = f"{damage[0].path}: {damage[0].message}"
        yield Result("fail", "store", message, "`axiom-tui verify` lists all the damage.")
    else:
        yield Result("ok", "store", "It is whole and writable, and the policy loads.")


def _examine_git(root: Path) -> Iterator[Result]:
    if exposed := runtime_data.runtime_data_not_ignored(root):
        fix = f"{RUN_INIT} If that changes nothing, remove the `!` lines in {layout.IGNORE_FILE}."
        yield Result("fail", "git", f"It does not ignore {some(exposed)}.", fix)
    elif tracked := runtime_data.runtime_data_tracked(root):
        fix = "Untrack it with `git rm --cached`."
        yield Result("fail", "git", f"It tracks runtime data: {some(tracked)}.", fix)
    else:
        yield Result("ok", "git", "No runtime data can be committed by accident.")
    if runtime_data.policy_is_ignored(root):
        message = f"It ignores {layout.CONFIG} or the profiles, so your team does not get them."
        yield Result("warn", "git", message, "To share them, stop ignoring all of .axiom/.")
