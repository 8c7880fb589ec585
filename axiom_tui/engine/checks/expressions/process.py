"""Asking the worker. An expression that stalls or crashes its library ends only that process."""

import atexit
import threading
from typing import Any

from axiom_tui.engine.checks.expressions.protocol import CedarRequest, CelRequest, Fault
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.child_process import ChildProcess
from axiom_tui.model.errors import AxiomError, Code

# Processor time, so that a busy machine fails no plan.
_BASE_SECONDS = 2.0
_FILES_A_SECOND = 250
_BYTES_A_SECOND = 2_000_000
# The clock matters only where processor time cannot be limited, or the worker is suspended.
_CLOCK_FACTOR = 10
# A process keeps the memory that a large plan made it take, so it is not kept after one.
_LARGE_BYTES = 1 << 20

_worker = ChildProcess("axiom_tui.engine.checks.expressions.worker")
_lock = threading.Lock()
atexit.register(_worker.kill)


def evaluate(request: CelRequest | CedarRequest, inputs: CheckInputs, text_bytes: int) -> Any:
    language = "cel" if isinstance(request, CelRequest) else "cedar"
    files = len(inputs.manifest.artifacts)
    seconds = _BASE_SECONDS + files / _FILES_A_SECOND + text_bytes / _BYTES_A_SECOND
    with _lock:
        reply = _worker.ask((language, request, seconds), seconds * _CLOCK_FACTOR)
        if text_bytes > _LARGE_BYTES:
            _worker.stop()
    if reply is None:
        message = (
            f"It needs over {seconds:.0f} s of processor time, or too much memory, "
            "or it nests too deeply. Simplify it."
        )
        raise AxiomError(Code.PROVIDER_FAILED, message)
    if isinstance(reply, Fault):
        code = Code.PREDICATE_PARAMS if reply.in_params else Code.PROVIDER_FAILED
        raise AxiomError(code, reply.message)
    return reply
