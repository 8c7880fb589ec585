"""The `axiom://` resources. Each is one JSON document."""

from collections.abc import Callable
from typing import Any, NamedTuple

from axiom_tui.agents.mcp.arguments import digest_from, stored_anywhere
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.roots import Roots, root_id
from axiom_tui.agents.mcp.schemas import full_schema_of
from axiom_tui.agents.mcp.status import lock_status
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.engine.checks.profiles import profile_exists
from axiom_tui.engine.snapshot import RepoSnapshot
from axiom_tui.model.bundle import Bundle, Manifest
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult, Journal
from axiom_tui.model.plan import Plan
from axiom_tui.model.report import CheckReport, Profile
from axiom_tui.model.wire import Wire
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.privacy.redaction import redacted_wire
from axiom_tui.store import layout
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.fs.tree import Tree

_SCHEME = "axiom://"
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_MODELS: dict[str, type[Wire]] = {
    "Plan": Plan,
    "Manifest": Manifest,
    "ManifestBundle": Bundle,
    "CheckReport": CheckReport,
    "ApplyResult": ApplyResult,
    "Profile": Profile,
    "Journal": Journal,
    "RepoSnapshot": RepoSnapshot,
}


class ResourceList(NamedTuple):
    uri: str
    name: str
    description: str


class _Family(NamedTuple):
    parameter: str | None
    description: str
    read: Callable[[ToolCall, str], Any]


def read_resource(call: ToolCall, uri: str) -> Any:
    name, _, key = uri.removeprefix(_SCHEME).partition("/")
    family = _FAMILIES.get(name) if uri.startswith(_SCHEME) else None
    if family is None or bool(key) != bool(family.parameter):
        raise _absent(f"There is no resource {uri[:200]}.")
    return family.read(call, key)


def templates() -> list[ResourceList]:
    return [
        ResourceList(f"{_SCHEME}{name}/{{{family.parameter}}}", name, family.description)
        for name, family in _FAMILIES.items()
        if family.parameter
    ]


def fixed_resources(roots: Roots) -> list[ResourceList]:
    named = {name: each.description for name, each in _FAMILIES.items() if not each.parameter}
    named |= {f"journal/{root_id(root)}": f"The history of {root.name!r}" for root in roots.listed}
    named |= {f"schema/{name}": f"The JSON Schema of {name}" for name in _MODELS}
    return [ResourceList(_SCHEME + name, name, description) for name, description in named.items()]


def _manifest(call: ToolCall, key: str) -> Any:
    digest = digest_from(key)
    project = stored_anywhere(call, digest)
    bundle = project.store.bundles.load(digest)
    return call.withholding(project).for_any_agent(bundle).to_wire()


def _report(call: ToolCall, key: str) -> Any:
    """Checking stores no report, so a plan that nobody has tried to apply is checked now."""
    digest = digest_from(key)
    if stored := _stored(call, layout.REPORTS, digest, CheckReport):
        return stored
    project = stored_anywhere(call, digest)
    return check(project, project.store.bundles.load(digest)).to_wire()


def _applied(call: ToolCall, key: str) -> Any:
    digest = digest_from(key)
    if stored := _stored(call, layout.APPLIED, digest, ApplyResult):
        return stored
    message = f"{short(digest)} is not applied. axiom_review_wait tells where it stands."
    raise AxiomError(Code.NOT_FOUND, message)


def _stored(call: ToolCall, folder: str, digest: str, model: type[Wire]) -> dict[str, Any] | None:
    path = layout.document(folder, digest)
    for root in call.roots.holding(digest, folder):
        if data := Tree(root).read(path):
            return model.from_json(data, Code.JOURNAL_CORRUPT, path).to_wire()
    return None


def _profile(call: ToolCall, name: str) -> Any:
    trees = [Tree(root) for root in call.roots.listed]
    tree = next((each for each in trees if profile_exists(name, each)), trees[0])
    return load_floor(tree, name).to_wire()


def _journal(call: ToolCall, key: str) -> Any:
    for root in call.roots.listed:
        if root_id(root) == key:
            store = call.open(root).store
            entries = redacted_wire([entry.to_wire() for entry in whole_history(store)])
            return {"root": str(root), "entries": entries, "chain": import_foreign(store).to_wire()}
    raise _absent(f"No root has the id {key[:80]}.")


def _lock(call: ToolCall, _: str) -> Any:
    locks = [{"root": str(root)} | lock_status(Tree(root)).to_wire() for root in call.roots.listed]
    return {"roots": locks}


def _emitters(call: ToolCall, _: str) -> Any:
    return []


def _schema(call: ToolCall, name: str) -> Any:
    if name not in _MODELS:
        raise _absent(f"There is no schema {name[:80]}.")
    return {"$schema": _DIALECT, "title": name} | full_schema_of(_MODELS[name])


def _absent(cause: str) -> AxiomError:
    return AxiomError(Code.NOT_FOUND, f"{cause} `resources/list` shows what there is.")


_FAMILIES = {
    "manifest": _Family("hex", "A sealed plan's ManifestBundle", _manifest),
    "report": _Family("hex", "A plan's CheckReport", _report),
    "applied": _Family("hex", "An applied plan's ApplyResult", _applied),
    "profile": _Family("name", "A profile of checks, with all that it extends", _profile),
    "journal": _Family("rootId", "A root's history, newest first", _journal),
    "schema": _Family("name", "The JSON Schema of one of AXIOM's documents", _schema),
    "lock": _Family(None, "Who holds each root's lock, and who waits for it", _lock),
    "emitters": _Family(None, "Template emitters, of which this server has none", _emitters),
}
