"""The commands of one attempt, with their arguments, variables and time limits."""

import json
import os
import re
import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.processes import Ending, run_to_its_end
from axiom_tui.extras.experiments.fixture import isolated_environment
from axiom_tui.extras.experiments.manifest import Arm, ExperimentManifest, ExperimentTask
from axiom_tui.model.errors import AxiomError, Code

_SET_UP_SECONDS = 600
_LEAST_ORACLE_SECONDS = 60
_TAIL_BYTES = 4096
_PLACEHOLDER = re.compile(r"\{(prompt|model|fixture|manifestDir)\}")
_REMARK = re.compile(r"\b\w*error\b", re.IGNORECASE)
# The manifest does not say which kind of module an oracle is, so it can `import` and `require`.
_NODE_PRELUDE = (
    'globalThis.require = (await import("node:module")).createRequire(process.cwd() + "/");\n'
)


class TrialSpec(NamedTuple):
    task: ExperimentTask
    arm: Arm
    repetition: int


class CommandResult(NamedTuple):
    ending: Ending
    tail: str

    @property
    def succeeded(self) -> bool:
        return self.ending.exit_code == 0

    def describe(self) -> str:
        """How it ended, with the line of its output that most likely says why."""
        code = self.ending.exit_code
        how = "ran out of time" if code is None else f"exited with {code}"
        lines = [line.strip() for line in self.tail.splitlines() if line.strip()]
        telling = [line for line in lines if _REMARK.search(line)] or lines
        return f"{how} ({telling[-1][:200]})" if telling else how


@dataclass(frozen=True)
class TrialCommands:
    manifest: ExperimentManifest
    manifest_folder: Path
    trial: TrialSpec
    scratch: Path
    cancelled: threading.Event

    @property
    def fixture(self) -> Path:
        return self.scratch / "fixture"

    @property
    def metrics_file(self) -> Path:
        return self.scratch / "metrics.json"

    def run_set_up(self, command: Sequence[str]) -> CommandResult:
        who = f"The set-up of arm {self.trial.arm.name}"
        argv = self._filled(command, self.fixture)
        return self._run(who, argv, self.fixture, _SET_UP_SECONDS, self._arm_environment())

    def require_agent(self) -> None:
        who = f"The agent of arm {self.trial.arm.name}"
        _require_program(who, self._agent_argv()[0], self.fixture, self._arm_environment())

    def run_agent(self) -> CommandResult:
        who = f"The agent of arm {self.trial.arm.name}"
        environment = self._arm_environment() | {"AXIOM_EVAL_METRICS": str(self.metrics_file)}
        seconds = self.manifest.timeout_ms / 1000
        return self._run(who, self._agent_argv(), self.fixture, seconds, environment)

    def run_oracle(self, folder: Path) -> CommandResult:
        """It gets none of the arm's variables: both arms have the same judge."""
        task = self.trial.task
        if isinstance(task.oracle, str):
            who = f"The JavaScript oracle of task {task.id}"
            source = _NODE_PRELUDE + task.oracle
            argv = ["node", "--input-type=module", "--eval", source, str(folder)]
        else:
            who = f"The oracle of task {task.id}"
            argv = self._filled(task.oracle, folder)
        seconds = max(self.manifest.timeout_ms / 1000, _LEAST_ORACLE_SECONDS)
        return self._run(who, argv, folder, seconds, isolated_environment())

    def _agent_argv(self) -> list[str]:
        command = self.trial.arm.command or self.manifest.command
        if not any("{prompt}" in word for word in command):
            command = [*command, "{prompt}"]
        return self._filled(command, self.fixture)

    def _arm_environment(self) -> dict[str, str]:
        task, arm, repetition = self.trial
        ours = {
            "AXIOM_EVAL_TASK": task.id,
            "AXIOM_EVAL_ARM": arm.name,
            "AXIOM_EVAL_REPETITION": str(repetition),
            "AXIOM_EVAL_MODEL": self.manifest.model,
            "AXIOM_EVAL_FEATURES": json.dumps(arm.features),
        }
        if arm.tool_profile:
            ours["AXIOM_EVAL_TOOL_PROFILE"] = arm.tool_profile
        theirs = {name: self._fill(value, self.fixture) for name, value in arm.env.items()}
        return isolated_environment() | theirs | ours

    def _filled(self, words: Sequence[str], folder: Path) -> list[str]:
        return [self._fill(word, folder) for word in words]

    def _fill(self, word: str, folder: Path) -> str:
        """In one pass, so that a placeholder inside the prompt stays as it is."""
        values = {
            "prompt": self.trial.task.prompt,
            "model": self.manifest.model,
            "fixture": str(folder),
            "manifestDir": str(self.manifest_folder),
        }
        return _PLACEHOLDER.sub(lambda found: values[found[1]], word)

    def _run(
        self, who: str, argv: list[str], folder: Path, seconds: float, variables: Mapping[str, str]
    ) -> CommandResult:
        _require_program(who, argv[0], folder, variables)
        tail = bytearray()

        def keep_tail(chunk: bytes) -> None:
            tail.extend(chunk)
            del tail[:-_TAIL_BYTES]

        ending = run_to_its_end(argv, folder, seconds, keep_tail, self.cancelled, variables)
        return CommandResult(ending, tail.decode(errors="replace"))


def _require_program(who: str, program: str, folder: Path, variables: Mapping[str, str]) -> None:
    if os.path.dirname(program):
        found = shutil.which(folder / program)
        problem = "is no executable file. Paths start at the fixture, or at {manifestDir}"
    else:
        places = [str(folder / place) for place in os.get_exec_path(variables)]
        found = shutil.which(program, path=os.pathsep.join(places))
        problem = "is not on PATH. Install it, or give another command as a list in the manifest"
    if not found:
        raise AxiomError(Code.NOT_FOUND, f"{who} needs `{program}`, which {problem}.")
