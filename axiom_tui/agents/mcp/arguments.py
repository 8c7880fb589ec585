"""The arguments that several tools share, and from a `bundle` argument to the bundle."""

import re
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.roots import unknown_digest
from axiom_tui.agents.mcp.schemas import FROM_REVIEWER
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import PREFIX, hex_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Omittable, Wire
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout

Root = Annotated[
    Omittable[str],
    Field(description="The project's absolute path. Needed only if there are several roots."),
]
ExtraProfile = Annotated[
    Omittable[str], Field(description="A profile whose checks run besides the project's own.")
]
BundleOrDigest = Annotated[
    Any,
    WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "object"}]}),
    Field(description="A sealed plan's manifestDigest, or its whole ManifestBundle."),
]


class RootArguments(Wire):
    root: Root = None


class BundleArguments(Wire):
    bundle: BundleOrDigest
    profile: ExtraProfile = None
    root: Root = None


def digest_from(text: str) -> str:
    """With or without its `sha256:`."""
    if not re.fullmatch("[0-9a-f]{64}", hex_of(text)):
        message = "A digest is `sha256:` and 64 hex digits. Pass the whole manifestDigest."
        raise AxiomError(Code.DIGEST_FORMAT, message)
    return PREFIX + hex_of(text)


def bundle_from(argument: Any, project: Project | None) -> Bundle:
    """A verified bundle. A digest is looked up in the project."""
    if isinstance(argument, str):
        digest = digest_from(argument)
        document = layout.document(layout.MANIFESTS, digest)
        if project is None or not project.store.tree.exists(document):
            raise unknown_digest(digest)
        return project.store.bundles.load(digest)
    if isinstance(argument, dict):  # a result is often passed on whole
        argument = {key: value for key, value in argument.items() if key != FROM_REVIEWER}
    bundle = Bundle.from_wire(argument, Code.INVALID_MANIFEST, "The bundle")
    bundle.verify()
    bundle.manifest.require_whole_base()
    return bundle


def whole_bundle(call: ToolCall, argument: Any, project: Project | None) -> Bundle:
    """With the contents that were withheld from the agent."""
    bundle = bundle_from(argument, project)
    if isinstance(argument, str):
        return bundle
    if project:
        return call.withholding(project).restored(bundle)
    for root in call.roots.holding(bundle.manifest_digest):
        bundle = call.withholding(call.open(root)).restored(bundle)
    return bundle


def bundle_to_check(call: ToolCall, argument: Any, project: Project | None) -> Bundle:
    bundle = whole_bundle(call, argument, project)
    if project and not isinstance(argument, str):
        artifacts = bundle.manifest.artifacts
        patched = [each.path for each in artifacts if each.sha256 and each.origin != "inline"]
        call.withholding(project).require_no_probing(bundle.manifest.checks, patched)
    return bundle


def project_if_any(call: ToolCall, argument: Any, root: str | None) -> Project | None:
    """For the tools that can read a whole bundle without a root."""
    if isinstance(argument, str):
        return call.open(call.roots.locate(digest_from(argument), root))
    return call.project(root) if root is not None or call.roots.sole else None


def stored_anywhere(call: ToolCall, digest: str) -> Project:
    """A digest names the same manifest in whichever root."""
    roots = call.roots.holding(digest)
    if not roots:
        raise unknown_digest(digest)
    return call.open(roots[0])
