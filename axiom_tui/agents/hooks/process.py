"""From standard input to exactly one answer, by the deadline and whatever goes wrong.

Most agents let an edit through if their hook crashes or runs out of time, so it does neither.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time

from axiom_tui.agents.hooks.call import Call, MalformedCallError
from axiom_tui.agents.hooks.dialects import DIALECTS, dialect_of
from axiom_tui.agents.hooks.dialects.base import Dialect, Reply
from axiom_tui.agents.hooks.options import Options
from axiom_tui.agents.hooks.post import with_mail
from axiom_tui.agents.hooks.ruling import Ruling, text_for_model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# With a reason on standard error, every agent takes this exit code for a denial.
_DENIED = 2
# The wait for a person ends this long before the deadline, so that it ends in good order.
_WINDING_UP_SECONDS = 0.5

_OUT_OF_TIME = (
    "The hook ran out of time. Repeat the same call once. "
    "If this happens again, ask your user to run `axiom-tui status`."
)


def serve(options: Options) -> NoReturn:
    exchange = _Exchange(options)
    watchdog = threading.Timer(options.deadline, exchange.fail, [_OUT_OF_TIME])
    try:
        watchdog.start()
        ruling = exchange.rule()
    except MalformedCallError as error:
        exchange.fail(
            f"The hook cannot read this tool call: {error}. "
            "If the call is right, ask your user to run `axiom-tui doctor`."
        )
    except BaseException as error:
        exchange.fail(
            f"The hook failed with {type(error).__name__}: {error}. "
            "Stop, and ask your user to run `axiom-tui doctor`."
        )
    exchange.end(ruling)


class _Exchange:
    """Knows as much of the call as has been read, so that it can answer at any moment."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._wait_until = time.monotonic() + options.deadline - _WINDING_UP_SECONDS
        self._dialect = DIALECTS[options.agent] if options.agent else None
        self._after_event: str | None = None
        self._answering = threading.Lock()

    def rule(self) -> Ruling:
        call = Call(sys.stdin.buffer.read())
        self._after_event = call.event if call.is_after else None
        self._dialect = dialect = dialect_of(call, self._options.agent)
        edits = dialect.edits(call)
        # Looking for pydantic's plugins reads the metadata of every installed package.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
        ruling = Ruling("abstain")
        if edits:
            from axiom_tui.agents.hooks.judging import judge

            ruling = judge(call, dialect.name, edits, self._options, self._wait_until)
        return with_mail(ruling, call, dialect.name, self._options, edited=bool(edits))

    def fail(self, trouble: str) -> NoReturn:
        if self._after_event:
            self.end(Ruling("abstain", f"What the tool did may not be journaled yet. {trouble}"))
        self.end(Ruling("deny", f"The call was stopped. {trouble}"))

    def end(self, ruling: Ruling) -> NoReturn:
        """Leaves at once: another thread may be stuck, and the agent waits for the exit."""
        self._answering.acquire()
        code = _DENIED
        try:
            text = text_for_model(ruling)
            if self._dialect is None:
                print(text, file=sys.stderr, flush=True)
            else:
                if (reply := self._reply(self._dialect, ruling, text)) is not None:
                    print(json.dumps(reply), flush=True)
                code = 0
        except Exception as error:
            print(f"axiom-tui: The hook could not answer: {error!r}", file=sys.stderr, flush=True)
        finally:
            os._exit(code)

    def _reply(self, dialect: Dialect, ruling: Ruling, text: str) -> Reply:
        if self._after_event and text:
            return dialect.add_to_result(self._after_event, text)
        if ruling.verdict == "deny":
            return dialect.deny(text)
        return dialect.allow() if ruling.verdict == "allow" else dialect.abstain()
