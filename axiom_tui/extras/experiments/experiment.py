"""All the attempts of a manifest, in their order."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from axiom_tui.extras.experiments.attempt import Attempt, attempt, prepare
from axiom_tui.extras.experiments.commands import TrialCommands, TrialSpec
from axiom_tui.extras.experiments.fixture import scratch_folder
from axiom_tui.extras.experiments.manifest import ExperimentManifest


@dataclass(frozen=True)
class Experiment:
    manifest: ExperimentManifest
    manifest_folder: Path
    cancelled: threading.Event

    def trials(self) -> list[TrialSpec]:
        """The arms take turns to go first, so that neither always finds the caches warm."""
        arms, trials = self.manifest.arms, []
        for repetition in range(self.manifest.repetitions):
            for position, task in enumerate(self.manifest.tasks):
                order = arms[::-1] if (repetition + position) % 2 else arms
                trials += [TrialSpec(task, arm, repetition) for arm in order]
        return trials

    def rehearse(self) -> None:
        """Find a faulty task or arm before any agent's time is spent."""
        for task, arm in product(self.manifest.tasks, self.manifest.arms):
            if self.cancelled.is_set():
                return
            with scratch_folder() as scratch:
                prepare(self._bench(TrialSpec(task, arm, 0), scratch))

    def attempts(self) -> Iterator[Attempt]:
        cohort = self.manifest.cohort()
        for trial in self.trials():
            if self.cancelled.is_set():
                return
            with scratch_folder() as scratch:
                done = attempt(self._bench(trial, scratch), cohort)
            yield done

    def _bench(self, trial: TrialSpec, scratch: Path) -> TrialCommands:
        return TrialCommands(self.manifest, self.manifest_folder, trial, scratch, self.cancelled)
