"""What `doctor`, `init`, `status` and `run` say about the layers of `axiom.json`."""

from collections.abc import Iterator
from functools import partial

from axiom_tui.engine.checks.layers.gate import GatePolicy
from axiom_tui.engine.checks.layers.stack import Layer, Layers
from axiom_tui.engine.checks.profiles import REVIEW
from axiom_tui.engine.checks.written import check_written
from axiom_tui.model.change import Change, Version, digest_of_changes
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import count
from axiom_tui.review.policy.guards.checking import check_that_guards_can_start
from axiom_tui.review.state.project import Project

_SAMPLE_PATH, _SAMPLE = "sample.txt", b"A sample.\n"


def why_nothing_can_pass(project: Project) -> list[str]:
    """From the checks of a sample change, which starts no guard."""
    change = Change(_SAMPLE_PATH, None, Version(sha256_hex(_SAMPLE), 0o644))
    digest = digest_of_changes([change], {})
    guards = partial(check_that_guards_can_start, project)
    try:
        report = check_written(
            digest, [change], lambda *_: _SAMPLE, project.store, project.profile, REVIEW, guards
        )
    except AxiomError as error:
        return [error.message]
    return [each.message for each in report.findings if each.could_not_run]


def about_layer(layer: Layer) -> str:
    sections = {"checks": layer.checks.model_fields_set, "gate": not layer.gate.is_empty}
    given = " and ".join(f"`{name}`" for name, is_given in sections.items() if is_given)
    extended = f" It extends {', '.join(layer.extended)}." if layer.extended else ""
    return f"The {layer.kind} layer is {layer.file}, with {given or 'no rules'}.{extended}"


def about_gate(layers: Layers) -> str | None:
    if layers.gate is None:
        return None
    files = ", ".join(each.file for each in layers.in_force if not each.gate.is_empty)
    text = f"Our hook enforces the `gate` of {files}: {', '.join(_rules(layers.gate))}."
    if layers.gate.only_warns:
        text += " Under `mode: warn`, only the rules in `hard` deny."
    if layers.gate.shadow:
        text += " Under `shadow`, the command rules only warn."
    if keys := layers.gate.replaced_by_the_log:
        text += f" Our own log takes the place of {', '.join(keys)}."
    return text


def _rules(gate: GatePolicy) -> Iterator[str]:
    yield count(len(gate.deny), "denied glob")
    optional = {
        f"{count(len(gate.ask), 'glob')} to ask about": gate.ask,
        "the allowed paths": gate.allow,
        "the paths that change only through a plan": gate.only_as_plans,
        "no secrets" + (" or personal data" if gate.pii else ""): gate.no_secrets,
        f"at most {gate.max_bytes or 0:,} bytes a file": gate.max_bytes,
        "no writes outside the project": gate.outside == "deny",
        count(len(gate.command_rules), "command rule"): gate.command_rules,
        f"the command pack {' and '.join(gate.packs)}": gate.packs,
        "named paths in a commit": gate.require_pathspec,
    }
    yield from (text for text, is_set in optional.items() if is_set)
