"""A plan as Cedar sees it: one request for each file, and the entities that those name."""

from posixpath import dirname
from typing import Any

from axiom_tui.engine.checks.expressions.protocol import CedarRequest
from axiom_tui.model.bundle import Artifact, Bundle, Manifest


def cedar_request(
    policies: str, bundle: Bundle, content: dict[str, dict[str, Any]], repo: dict[str, Any] | None
) -> CedarRequest:
    manifest = bundle.manifest
    parent = _uid("Manifest", bundle.manifest_digest)
    context: dict[str, Any] = {"manifest": {"name": manifest.name, "profile": manifest.profile}}
    if repo is not None:
        context["repo"] = {key: value for key, value in repo.items() if key != "exists"}
    entities: list[dict[str, Any]] = [
        {"uid": parent, "attrs": _manifest_attributes(manifest), "parents": []}
    ]
    requests = []
    for artifact in manifest.artifacts:
        resource, attributes = _uid("Artifact", artifact.path), _file_attributes(artifact)
        if "text" in content.get(artifact.path, {}):
            attributes["text"] = content[artifact.path]["text"]
        if repo is not None:
            attributes["exists"] = repo["exists"][artifact.path]
        entities.append({"uid": resource, "attrs": attributes, "parents": [parent]})
        requests.append(
            {
                "principal": _uid("Plan", manifest.name),
                "action": _uid("Action", artifact.op),
                "resource": resource,
                "context": context,
            }
        )
    return CedarRequest(policies, requests, entities)


def _uid(kind: str, name: str) -> dict[str, str]:
    return {"type": f"Axiom::{kind}", "id": name}


def _manifest_attributes(manifest: Manifest) -> dict[str, Any]:
    wire = manifest.to_wire()
    copied = ("name", "profile", "planDigest", "toolchain", "counter", "preImage")
    return {key: wire[key] for key in copied if key in wire} | {
        "artifactCount": len(manifest.artifacts),
        "checks": [check.id for check in manifest.checks],
    }


def _file_attributes(artifact: Artifact) -> dict[str, Any]:
    attributes = artifact.to_wire()
    # The digest's one key, sha256, is an attribute of its own.
    attributes |= attributes.pop("digest", {})
    # As in AXIOM, the dot may be in a folder's name.
    _, dot, extension = artifact.path.rpartition(".")
    return attributes | {"ext": extension if dot else "", "dir": dirname(artifact.path)}
