"""What an expression can know about the new files and the repository."""

from contextlib import suppress
from typing import Any

from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import parse_json, plain_json
from axiom_tui.store.git.repo import checkout_of

PACKAGE_JSON = "package.json"
_MOST_TEXT_BYTES = 256 << 10
# No plan is this large, but unreviewed work can be.
_MOST_BYTES_IN_ALL = 256 << 20


def content_of(inputs: CheckInputs) -> dict[str, dict[str, Any]]:
    content: dict[str, dict[str, Any]] = {}
    total = 0
    for artifact in inputs.artifacts():
        if artifact.op == "delete":
            continue
        path = artifact.path
        if path in inputs.unreadable or path not in inputs.contents:
            reason = inputs.unreadable.get(path, f"The plan is too large to read {path}.")
            raise AxiomError(Code.PROVIDER_FAILED, reason, path)
        data = inputs.contents[path]
        content[path] = {"bytes": len(data), "sha256": artifact.sha256}
        if len(data) <= _MOST_TEXT_BYTES:
            with suppress(UnicodeDecodeError):
                content[path]["text"] = data.decode("utf-8-sig")
                total += len(data)
        if total > _MOST_BYTES_IN_ALL:
            message = "The change holds over 256 MiB of text. Review it in smaller parts."
            raise AxiomError(Code.PROVIDER_FAILED, message)
    return content


def text_bytes(content: dict[str, dict[str, Any]]) -> int:
    return sum(entry["bytes"] for entry in content.values() if "text" in entry)


def repo_of(inputs: CheckInputs, with_package: bool) -> dict[str, Any]:
    if not inputs.has_root:
        message = "It reads the repository, and no root was given. Check again with a root."
        raise AxiomError(Code.PROVIDER_FAILED, message)
    if not inputs.allow_repo:
        message = "It reads the repository, and the profile sets allowRepo to false. Change one."
        raise AxiomError(Code.PROVIDER_FAILED, message)
    repo: dict[str, Any] = {"exists": {path: inputs.exists(path) for path in inputs.paths()}}
    if commit := checkout_of(inputs.require_root().root).commit:
        repo["gitHead"] = commit
    if with_package and (package := _package(inputs)) is not None:
        repo["packageJson"] = package
    return repo


def _package(inputs: CheckInputs) -> dict[str, Any] | None:
    """As it was before the change, even if that is already written."""
    if PACKAGE_JSON in inputs.manifest.paths:
        data = inputs.replaced_content(PACKAGE_JSON)
    else:
        data = inputs.require_root().read(PACKAGE_JSON) or b""
    with suppress(AxiomError, ValueError):
        package = plain_json(parse_json(data, Code.PROVIDER_FAILED, PACKAGE_JSON), 0)
        if isinstance(package, dict):
            return package
    return None
