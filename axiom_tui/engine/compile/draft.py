"""A Plan made from the contents that files should end up with."""

import base64
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from axiom_tui.engine.compile.compiler import AtHand, Compiled, compile_plan
from axiom_tui.model.bundle import is_plain_text
from axiom_tui.model.change import Version, Versions
from axiom_tui.model.digests import digest_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import (
    MAX_BASE64_BYTES,
    MAX_BUNDLE_BLOB_BYTES,
    MAX_FILE_BYTES,
    MAX_INLINE_BYTES,
    MIB,
    require_plan_fits,
)
from axiom_tui.model.plan import MAX_INTENT_LENGTH, Plan
from axiom_tui.model.wire import API_VERSION

_LONGEST_NAME = 64


class File(NamedTuple):
    content: bytes
    executable: bool | None = None
    """None keeps what the file has."""


Files = Mapping[str, File | None]
"""What each path should hold. None deletes it."""


@dataclass(frozen=True)
class Draft:
    plan: Plan
    files: Files
    base: Versions
    """The files that the contents were worked out from."""


def draft_of(name: str, intent: str, files: Files, base: Versions, **fields: Any) -> Draft:
    """`fields` are further keys of the Plan. Nothing is read or written."""
    if not files:
        raise AxiomError(Code.INVALID_PLAN, "A plan needs at least one edit.")
    require_plan_fits(sum(len(file.content) for file in files.values() if file))
    too_long = len(intent) > MAX_INTENT_LENGTH
    document = {
        "apiVersion": API_VERSION,
        "kind": "Plan",
        "name": plan_name(name),
        "intent": intent[: MAX_INTENT_LENGTH - 1] + "…" if too_long else intent,
        "artifacts": [_artifact(path, file, base[path]) for path, file in files.items()],
    }
    return Draft(Plan.from_wire(document | fields, Code.INVALID_PLAN, "The plan"), files, base)


def plan_name(text: str) -> str:
    """The nearest valid name, in kebab-case."""
    decomposed = unicodedata.normalize("NFKD", text)
    unaccented = "".join(each for each in decomposed if not unicodedata.combining(each))
    words = re.findall("[a-z0-9]+", unaccented.lower())
    return "-".join(words)[:_LONGEST_NAME].rstrip("-") or "plan"


def compile_draft(draft: Draft) -> Compiled:
    """Reads and writes nothing. If a file has changed since the draft, the plan is stale."""
    contents = {path: file.content for path, file in draft.files.items() if file}
    inline_bytes = sum(len(content) for content in contents.values() if _fits_inline(content))
    fits = inline_bytes <= MAX_BUNDLE_BLOB_BYTES
    return compile_plan(draft.plan, AtHand(draft.base, contents), "inline" if fits else "cas")


def _artifact(path: str, file: File | None, before: Version | None) -> dict[str, Any]:
    if file is None:
        return {"path": path, "op": "delete"}
    if len(file.content) > MAX_FILE_BYTES:
        message = f"{path} is over the limit of {MAX_FILE_BYTES // MIB} MiB. Write it by hand."
        raise AxiomError(Code.BLOB_TOO_LARGE, message, path)
    executable = bool(before and before.executable) if file.executable is None else file.executable
    return {
        "path": path,
        "op": "overwrite" if before else "create",
        "mode": "0755" if executable else "0644",
        "source": _source(file.content),
    }


def _source(content: bytes) -> dict[str, str]:
    if not _fits_inline(content):
        return {"type": "cas", "digest": digest_of(content)}
    if is_plain_text(content):
        return {"type": "inline", "content": content.decode()}
    return {"type": "inline", "encoding": "base64", "content": base64.b64encode(content).decode()}


def _fits_inline(content: bytes) -> bool:
    size = len(content)
    return size <= MAX_BASE64_BYTES or (size <= MAX_INLINE_BYTES and is_plain_text(content))
