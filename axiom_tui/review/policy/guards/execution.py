"""One run of a guard: its input, its environment, and the limits on its time and output."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.guard import External
from axiom_tui.engine.processes import run_to_its_end
from axiom_tui.model.bundle import Blob
from axiom_tui.model.digests import PREFIX, canonical_json
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_PLAN_BYTES, MIB
from axiom_tui.model.report import Finding
from axiom_tui.review.policy.guards.command import Command
from axiom_tui.review.policy.guards.output import TAIL_BYTES, Printed, findings_of
from axiom_tui.review.state.guard_runs import cancellation

_MOST_OUTPUT_BYTES = 8 * MIB
_LAST_WORDS_SECONDS = 1.0
_INHERITED = {
    *("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "SYSTEMDRIVE", "PATHEXT", "COMSPEC"),
    *("TEMP", "TMP", "TMPDIR", "LANG", "LC_ALL"),
}


def execute(
    guard: External,
    command: Command,
    inputs: CheckInputs,
    require_same_script: Callable[[], None],
    stop: threading.Event,
) -> list[Finding]:
    root, stdout, stderr = inputs.require_root().root, bytearray(), bytearray()

    def take(chunk: bytes) -> None:
        stdout.extend(chunk)
        if len(stdout) > _MOST_OUTPUT_BYTES:
            raise AxiomError(Code.GUARD_OUTPUT, "It printed over 8 MiB. Make it print less.")

    with ExitStack() as stack:
        folder = stack.enter_context(_staging(inputs)) if guard.cwd == "staging" else root
        # Unlike a pipe, a file does not mind a guard that never reads it.
        stdin = stack.enter_context(tempfile.TemporaryFile())
        _write_input(stdin, guard, inputs)
        errors = stack.enter_context(_keeping_the_tail(stderr))
        environment = _environment(guard, inputs.bundle.manifest_digest, root)
        words, seconds = command.words(guard.args), guard.timeout_ms / 1000
        require_same_script()
        try:
            ending = run_to_its_end(words, folder, seconds, take, stop, environment, errors, stdin)
        except AxiomError as error:
            evidence = Printed(None, bytes(stdout), bytes(stderr)).evidence()
            raise AxiomError(
                Code.GUARD_OUTPUT, error.message, facts={"evidence": evidence}
            ) from error
    printed = Printed(ending.exit_code, bytes(stdout), bytes(stderr))
    if ending.cause == "cancelled":
        raise cancellation()
    if ending.cause == "timeout":
        message = f"{guard.command} took over {seconds:g} s. Raise its `timeoutMs`, or speed it up."
        facts = {"timeoutMs": guard.timeout_ms, "evidence": printed.evidence()}
        raise AxiomError(Code.GUARD_TIMEOUT, message, facts=facts)
    require_same_script()
    return findings_of(guard, printed)


def _environment(guard: External, digest: str, root: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    ours = {"AXIOM_MANIFEST_DIGEST": digest, "AXIOM_ROOT": str(root), "NODE_OPTIONS": ""}
    return inherited | guard.env | ours


def _write_input(file: IO[bytes], guard: External, inputs: CheckInputs) -> None:
    if guard.stdin == "manifest":
        file.write(canonical_json(inputs.manifest.to_wire()))
    elif guard.stdin == "bundle":
        if inputs.declared_bytes > MAX_PLAN_BYTES:
            message = "The change is over 64 MiB. Split it, or give the guard `stdin: manifest`."
            raise AxiomError(Code.PROVIDER_FAILED, message)
        # Every content is inline, since a plan that is not stored has none in the CAS.
        blobs = {
            f"{PREFIX}{each.sha256}": Blob.of(inputs.contents[each.path])
            for each in inputs.manifest.artifacts
            if each.sha256
        }
        bundle = inputs.bundle.model_copy(update={"blobs": blobs | inputs.bundle.blobs})
        file.write(canonical_json(bundle.to_wire()))
    file.seek(0)


@contextmanager
def _staging(inputs: CheckInputs) -> Iterator[Path]:
    """A private folder with the files that the plan writes, and no others."""
    with tempfile.TemporaryDirectory(prefix="axiom-guard-", ignore_cleanup_errors=True) as folder:
        for artifact in inputs.manifest.artifacts:
            if artifact.sha256:
                file = Path(folder, artifact.path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(inputs.contents[artifact.path])
                file.chmod(int(artifact.mode, 8))
        yield Path(folder)


@contextmanager
def _keeping_the_tail(tail: bytearray) -> Iterator[int]:
    """A descriptor to write to. However much is written, only the end is kept."""
    reading, writing = os.pipe()

    def read() -> None:
        with open(reading, "rb", buffering=0) as pipe:
            while chunk := pipe.read(TAIL_BYTES):
                tail[:] = (tail + chunk)[-TAIL_BYTES:]

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        yield writing
    finally:
        os.close(writing)
        reader.join(_LAST_WORDS_SECONDS)
