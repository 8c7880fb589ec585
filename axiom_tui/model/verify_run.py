"""One run of the project's verify command on a copy of the tree with a plan applied."""

from typing import Any, Literal, NamedTuple

from axiom_tui.model.decision import Via

RunStatus = Literal["passed", "failed", "timeout", "cancelled"]


class VerifyRun(NamedTuple):
    digest: str
    tree: str
    """The fingerprint of the files that it ran on."""
    commit: str | None
    clean: bool
    """Whether those files were exactly that commit's."""
    command: str
    status: RunStatus
    exit_code: int | None
    started_at: str
    elapsed_ms: int
    by: str
    via: Via
    output: str
    id: int = 0

    @property
    def outcome(self) -> str:
        """What the command did, to follow its name in a sentence."""
        seconds = self.elapsed_ms / 1000
        took = f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
        if self.exit_code and self.exit_code < 0:
            return f"was killed by signal {-self.exit_code} after {took}"
        return {
            "passed": f"passed in {took}",
            "failed": f"failed with exit code {self.exit_code} in {took}",
            "timeout": f"reached its time limit after {took}",
            "cancelled": f"was cancelled after {took}",
        }[self.status]

    def to_wire(self) -> dict[str, Any]:
        return {
            "run": self.id,
            "manifestDigest": self.digest,
            "status": self.status,
            "exitCode": self.exit_code,
            "command": self.command,
            "tree": self.tree,
            "commit": self.commit,
            "clean": bool(self.clean),
            "startedAt": self.started_at,
            "elapsedMs": self.elapsed_ms,
            "by": self.by,
            "via": self.via,
            "output": self.output,
        }


class VerifyResult(NamedTuple):
    """A run, as it bears on a plan today."""

    run: VerifyRun
    outdated: str = ""
    """Why it no longer says anything about this plan on this tree."""
    earlier_failure: VerifyRun | None = None
    """Of another command on the same files, which a later pass must not hide."""

    @property
    def holds(self) -> bool:
        return not self.outdated

    @property
    def all_passed(self) -> bool:
        return self.run.status == "passed" and self.earlier_failure is None

    @property
    def sentence(self) -> str:
        run = self.run
        # Anything with a shell can record a run, and of any command.
        origin = ", run by a script" if run.via == "script" else ""
        words = f"`{run.command}` {run.outcome}{origin}."
        if failure := self.earlier_failure:
            words += f" Before it, `{failure.command}` {failure.outcome}."
        return words if self.holds else f"Out of date, as {self.outdated}: {words}"

    def to_wire(self) -> dict[str, Any]:
        failure = self.earlier_failure and self.earlier_failure.to_wire()
        return self.run.to_wire() | {"current": self.holds, "earlierFailure": failure}
