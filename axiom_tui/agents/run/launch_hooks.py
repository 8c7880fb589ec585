"""Recognising an agent's CLI in a command line, and giving it our hooks for that one launch."""

import os
import re
from contextlib import suppress
from pathlib import Path

_PACKAGES = {
    "@anthropic-ai/claude-code": "claude",
    "@openai/codex": "codex",
    "@google/gemini-cli": "gemini",
    "@github/copilot": "copilot",
    "opencode-ai": "opencode",
}
_AGENTS = frozenset(_PACKAGES.values())

# Programs that run the program which their arguments name, and the verbs with which they do so.
_RUNNERS = frozenset(
    ("npx", "bunx", "pnpx", "npm", "pnpm", "yarn", "bun", "node", "env", "nice", "time", "nohup")
)
_RUNNER_VERBS = frozenset(("exec", "dlx", "x"))
_RUNNER_OPTIONS_WITH_VALUE = frozenset(("-p", "--package", "--registry", "-u", "--unset", "-n"))
_SUFFIX = re.compile(r"\.(exe|cmd|bat|ps1|[cm]?js)$", re.IGNORECASE)
_VERSION = re.compile(r"(?<=.)@[^/]*$")


def agent_name(command: list[str]) -> str:
    """The dialect's name for a known CLI, else the program's base name."""
    found = _find_agent(command)
    return found[0] if found else os.path.basename(command[0])


def with_hooks(
    command: list[str], variables: dict[str, str], folder: Path, has_a_gate: bool = False
) -> tuple[list[str], dict[str, str]]:
    """The command and its whole environment. `folder` is ours, and lasts as long as the run."""
    found = _find_agent(command)
    if found is None:
        return command, variables
    # The formats take longer to load than a start of any other program may.
    from axiom_tui.agents.setup.launch.agents import ADD_HOOKS
    from axiom_tui.agents.setup.launch.base import Launch

    name, position = found
    program, arguments = command[: position + 1], command[position + 1 :]
    if _reads_later_options(program):
        program.insert(position, "--")
        if "--" in arguments:
            arguments.remove("--")
    launch = Launch(arguments, dict(variables), folder, has_a_gate)
    ADD_HOOKS[name](launch)
    return [*program, *launch.arguments], launch.variables


def keep_settings(command: list[str], folder: Path, has_ended: bool) -> None:
    """Bring home what the agent has saved in `folder`. A kill must lose none of it."""
    if agent_name(command) == "gemini":
        from axiom_tui.agents.setup.launch.gemini import keep_saved_files

        with suppress(OSError):  # the plan matters more than a setting of the agent's
            keep_saved_files(folder, has_ended)


def _find_agent(command: list[str]) -> tuple[str, int] | None:
    """The agent, and the position of the word after which its own arguments start."""
    is_value = False
    for position, word in enumerate(command):
        if is_value:
            is_value = False
        elif position and (word.startswith("-") or "=" in word or word in _RUNNER_VERBS):
            is_value = word in _RUNNER_OPTIONS_WITH_VALUE
        elif _stem(word) not in _RUNNERS:
            name = _agent_in(word)
            return (name, position) if name else None
    return None


def _agent_in(word: str) -> str | None:
    unversioned = _VERSION.sub("", word)
    if unversioned in _PACKAGES:
        return _PACKAGES[unversioned]
    return _stem(unversioned) if _stem(unversioned) in _AGENTS else None


def _reads_later_options(program: list[str]) -> bool:
    """Up to a `--`, npm takes every option for its own."""
    return "npm" in map(_stem, program) and "--" not in program


def _stem(word: str) -> str:
    return _SUFFIX.sub("", os.path.basename(word))
