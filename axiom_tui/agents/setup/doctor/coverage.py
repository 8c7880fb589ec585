"""Whether a wired agent that starts in a given folder would be held. Nothing is run."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from axiom_tui.agents.setup.agents import AGENTS, Agent
from axiom_tui.agents.setup.entries.base import Problem, document_of, read_source
from axiom_tui.agents.setup.entries.hook import HookRunner
from axiom_tui.agents.setup.formats.document import BOM
from axiom_tui.agents.setup.init.plan import hook_setup
from axiom_tui.agents.setup.init.receipt import RECEIPT, load_receipt
from axiom_tui.agents.setup.program import locate
from axiom_tui.agents.setup.trust import TRUST_FILES
from axiom_tui.agents.setup.user_files import LAUNCHER, path_of
from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.model.errors import AxiomError
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.data_path import data_path

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*(?s:.*?)\*/')


class Gap(NamedTuple):
    agent: str
    only_in_subfolders: bool = False


def why_not_held(root: Path, folder: Path, agent: Agent) -> Problem | None:
    if switched_off := _switched_off(root, folder, agent):
        return switched_off
    users = _why_not_run(root, folder, agent, agent.user_hooks[0])
    if users is None or not _reads_project(root, folder, agent):
        return users
    return _why_not_run(root, folder, agent, agent.hooks[0])


def why_not_held_below(root: Path, agent: Agent) -> Problem | None:
    """For the folders in which the agent does not read the project's own entry."""
    return _why_not_run(root, root, agent, agent.user_hooks[0])


def unreadable_files(root: Path, agent: Agent) -> list[Problem]:
    """The files of hooks that we can edit, but that the agent cannot read."""
    found = (_unreadable(root, agent, hooks[0].file) for hooks in (agent.hooks, agent.user_hooks))
    return [problem for problem in found if problem]


def gaps_in(root: Path, folder: Path) -> list[Gap]:
    """For the app's header. It leaves out the agents that only others on the team use."""
    gaps = []
    for agent in AGENTS.values():
        if str(root) not in wired_projects(str(root), agent.name):
            continue
        try:
            gap = _gap_of(root, folder, agent)
        except (AxiomError, OSError):
            gap = Gap(agent.name)
        gaps += [gap] if gap else []
    return gaps


def stat_keys(root: Path, folder: Path) -> object:
    """Differs once a file that `gaps_in` reads has changed."""
    names = {LAUNCHER, data_path(str(root), RECEIPT), *TRUST_FILES}
    for agent in AGENTS.values():
        names |= {agent.home, agent.hooks[0].file, agent.user_hooks[0].file}
        names |= {file for switch in agent.off_switches for file in switch.files}
    keys = {}
    for path in {path_of(base, name) for base in (root, folder) for name in names}:
        with suppress(OSError):
            status = path.stat()
            keys[path] = path.is_dir() or (status.st_ino, status.st_size, status.st_mtime_ns)
    return keys


def _gap_of(root: Path, folder: Path, agent: Agent) -> Gap | None:
    receipt = load_receipt(DataDir(root))
    is_opted_out = agent.name in receipt.without_user_settings
    if not (is_opted_out or agent.hooks[0].file in receipt.files or _is_used(root, agent)):
        return None
    if why_not_held(root, folder, agent):
        return Gap(agent.name)
    if agent.starts_in == "folder" and not is_opted_out and why_not_held_below(root, agent):
        return Gap(agent.name, only_in_subfolders=True)
    return None


def _is_used(root: Path, agent: Agent) -> bool:
    return path_of(root, agent.home).exists()


def _reads_project(root: Path, folder: Path, agent: Agent) -> bool:
    if agent.starts_in == "folder":
        return folder == root
    between = [each for each in (folder, *folder.parents) if root in each.parents]
    return folder == root or (
        any((each / ".git").exists() for each in (root, *root.parents))
        and not any((each / ".git").exists() for each in between)
    )


def _why_not_run(root: Path, folder: Path, agent: Agent, hook: HookRunner) -> Problem | None:
    source = read_source(root, hook.file)
    invocation = hook.invocation(source)
    if invocation is None and hook.is_users:
        return Problem(f"{hook.file} does not have the entry that covers subfolders.")
    for cause, fix in hook.problems(source, hook_setup(root)):
        return Problem(f"{hook.file}: {cause}", fix)
    if unreadable := _unreadable(root, agent, hook.file):
        return unreadable
    if invocation and locate(invocation.program) is None:
        return Problem(f"{hook.file}: The hook's command is not found.")
    return agent.trust_problem(hook, root, folder) if agent.trust_problem else None


def _unreadable(root: Path, agent: Agent, file: str) -> Problem | None:
    text, accepted = read_source(root, file).text, agent.reads_json_with
    if not text or "commas" in accepted:
        return None
    if text.startswith(BOM) and "bom" not in accepted:
        return Problem(f"{agent.title} cannot read {file}: it has a BOM.", "Save it without one.")
    if "comments" in accepted:
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    try:
        json.loads(text.removeprefix(BOM))
    except json.JSONDecodeError as error:
        cause = f"{agent.title} cannot read {file}: line {error.lineno} is not plain JSON."
        return Problem(cause, "Take out the comment or the trailing comma.")
    return None


def _switched_off(root: Path, folder: Path, agent: Agent) -> Problem | None:
    base = folder if agent.starts_in == "folder" else root
    for switch in agent.off_switches:
        for file in switch.files:
            value = None
            with suppress(AxiomError):  # the agent skips a file that it cannot parse
                value = document_of(read_source(base, file)).get(switch.keys)
            if value is switch.off:
                setting = ".".join(map(str, switch.keys))
                return Problem(f"{file}: `{setting}` turns hooks off.", "Remove that setting.")
            if value is not None:
                break
    return None
