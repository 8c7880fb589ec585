"""Running git, which reads every kind of repository. libgit2 does not."""

import os
import shutil
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_FILE_BYTES

INTERRUPTED = -signal.SIGINT
"""git's exit code after Ctrl-C."""

_OTHER_REPOSITORY = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
"""The variables that would lead git to another repository than the folder's own."""

# A question must start no helper, fetch nothing, and leave the index as it is.
_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-optional-locks")


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints. None if it fails, or is not installed."""
    try:
        return git_output(folder, *arguments, stdin=stdin)
    except AxiomError:
        return None


def git_output(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    as_user: bool = False,
    timeout: float | None = None,
) -> bytes:
    """What git prints, or an error in its words. `as_user` leaves out the options of a question."""
    import subprocess  # not at start-up

    command = git_command(folder, *arguments, as_user=as_user)
    environment = {**git_environment(), **(env or {})}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError as error:
        raise not_started(error) from error
    with process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired as error:
            _end_with_children(process.pid)
            message = f"git took more than {timeout:g} s and was stopped. A hook may be waiting."
            raise AxiomError(Code.GIT_FAILED, message, reason="timeout") from error
    if process.returncode == 0:
        return output
    said = (errors or output).decode(errors="replace").strip()
    message = f"git failed: {' '.join(said.split()) or f'it exited with {process.returncode}.'}"
    if process.returncode == INTERRUPTED:
        message = "git was interrupted."
    raise AxiomError(Code.GIT_FAILED, message, exitCode=process.returncode, stderr=said)


def _end_with_children(pid: int) -> None:
    """A group of its own would cut git off from the terminal at which it asks for a passphrase."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        children = parent.children(recursive=True)
        parent.terminate()  # on which git removes its lock files
        for child in children:
            with suppress(psutil.Error):
                child.kill()


def not_started(error: OSError) -> AxiomError:
    message = f"git could not be started ({error.strerror}). Install it, then try again."
    return AxiomError(Code.GIT_NOT_FOUND, message)


def git_text(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments) or b"").removesuffix("\n")


def git_list(folder: Path, *arguments: str) -> list[str]:
    """For a command that is given `-z`."""
    return os.fsdecode(git(folder, *arguments) or b"").split("\0")[:-1]


@contextmanager
def blob_reader(folder: Path) -> Iterator[Callable[[str], bytes | None]]:
    """One process answers for any number of names, such as `HEAD:./path`."""
    import subprocess

    pipe = subprocess.PIPE
    command = git_command(folder, "cat-file", "--batch")
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=git_environment()
    ) as process:
        questions, answers = process.stdin, process.stdout
        assert questions and answers

        def read(name: str) -> bytes | None:
            if "\n" in name:
                return None
            questions.write(os.fsencode(name) + b"\n")
            questions.flush()
            header = answers.readline().split()
            if not header or not header[-1].isdigit():
                return None
            size = int(header[-1])
            if header[1] == b"blob" and size <= MAX_FILE_BYTES:
                return answers.read(size + 1)[:-1]
            for start in range(0, size + 1, MAX_FILE_BYTES):
                answers.read(min(MAX_FILE_BYTES, size + 1 - start))
            return None

        yield read


def git_command(folder: Path, *arguments: str, as_user: bool = False) -> list[str]:
    # An agent may start its hook with a PATH that has next to nothing on it.
    program = shutil.which("git") or shutil.which("git", path=os.defpath) or "git"
    return [program, "-C", str(folder), *(() if as_user else _OPTIONS), *arguments]


def git_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
