"""Running policies on the Cedar library. Only the worker imports this."""

import json
import re

import cedarpy

from axiom_tui.engine.checks.expressions.protocol import CedarRequest, Fault
from axiom_tui.model.wording import shortened

_MOST_POLICIES = 256
_REASON_CHARACTERS = 300
# What follows these words quotes an argument, which can be a file's text.
_QUOTED_VALUE = re.compile(r"((?<=extension function)|(?<=have the tag)).*", re.DOTALL)


def answer(request: CedarRequest) -> dict[str, list[str]] | Fault:
    if fault := _fault_in(request.policies):
        return fault
    denied = {}
    results = cedarpy.is_authorized_batch(request.requests, request.policies, request.entities)
    for asked, result in zip(request.requests, results, strict=True):
        path, errors = asked["resource"]["id"], result.diagnostics.errors
        # Cedar skips a policy that fails, which would let through what it forbids.
        if errors or result.decision == cedarpy.Decision.NoDecision:
            reason = _shortened(_QUOTED_VALUE.sub("", min(errors, default="no decision")))
            return Fault(f"Its policies failed on {path}: {reason}. Correct that policy.")
        if not result.allowed:
            denied[path] = sorted(result.diagnostics.reasons)
    return denied


def _fault_in(policies: str) -> Fault | None:
    try:
        parsed = json.loads(cedarpy.policies_to_json_str(policies))
    except ValueError as error:
        message = f"Its policies are not valid Cedar: {_shortened(str(error))}. Correct them."
        return Fault(message, in_params=True)
    if parsed["templates"]:
        message = "Its policies hold a template. Replace ?principal and ?resource with entities."
        return Fault(message, in_params=True)
    if len(parsed["staticPolicies"]) > _MOST_POLICIES:
        message = (
            f"It has over {_MOST_POLICIES} policies, counting the one that the mode forbid adds. "
            "Split them into several checks."
        )
        return Fault(message, in_params=True)
    return None


def _shortened(reason: str) -> str:
    return shortened(reason, _REASON_CHARACTERS).rstrip(".")
