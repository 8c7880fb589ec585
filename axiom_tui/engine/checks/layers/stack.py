"""The layers in force for a root, weakest first."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.checks.layers.gate import GatePolicy, strictest_of, without_locked
from axiom_tui.engine.checks.layers.reader import LayerReader, Trail
from axiom_tui.engine.checks.layers.sections import ChecksSection, GateSection
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.policy_files import (
    CONFIG,
    GATE_PROFILE,
    has_layers,
    organisations_file,
    policy_folder,
    roots_inherited_from,
    users_folder,
)

AXIOM_VERSION = (4, 0, 0)
"""The AXIOM whose policy this reads, for `minAxiomVersion`."""

INHERITED, PROJECT, USER, ORGANISATION = "inherited", "project", "user", "organisation"


class Layer(NamedTuple):
    kind: str
    file: str
    extended: list[str]
    gate: GateSection
    checks: ChecksSection


@dataclass(frozen=True)
class Layers:
    in_force: list[Layer]
    gate: GatePolicy | None
    """None if no layer has that section."""
    warnings: list[str]
    files: list[Path]
    """Whoever writes one of these, existing or not, changes the policy."""

    def checks_of(self, *kinds: str) -> ChecksSection:
        merged = ChecksSection()
        for layer in self.in_force:
            merged = merged.under(layer.checks) if layer.kind in kinds else merged
        return merged


def load_layers(root: Path | None, only_outer: bool = False) -> Layers:
    """Raises if a layer exists and cannot be used. The outer ones are not the project's."""
    return _load(Trail(root), only_outer)


def gate_of(root: Path) -> GatePolicy | None:
    return load_layers(root).gate


def policy_files(root: Path) -> list[Path]:
    """As `Layers.files`. If a layer is faulty, those up to the fault."""
    trail = Trail(root)
    with suppress(AxiomError):
        _load(trail, only_outer=False)
    return trail.files


def policy_paths(root: Path) -> list[str]:
    """The project's own paths that a layer extends. Those in `.axiom/` are protected anyway."""
    files = policy_files(root) if has_layers(str(root)) else []
    own = (each for each in files if each.is_relative_to(root) and os.path.lexists(each))
    return sorted({each.relative_to(root).as_posix() for each in own if _is_elsewhere(each, root)})


def _is_elsewhere(file: Path, root: Path) -> bool:
    return not file.is_relative_to(policy_folder(str(root)))


def _load(trail: Trail, only_outer: bool) -> Layers:
    layers: list[Layer] = []
    if trail.root and not only_outer:
        layers += _inherited(trail.root, trail) + _of_project(PROJECT, trail.root, trail)
    for name in (GATE_PROFILE, CONFIG):
        layers += _read(USER, Path(users_folder(), name), trail)
    layers += _read(ORGANISATION, Path(organisations_file()), trail)
    layers = _under_locks(layers, trail)
    for layer in layers:
        _require_version(layer)
    sections = [each.gate for each in layers if not each.gate.is_empty]
    gate = strictest_of(sections) if sections else None
    if gate and gate.not_enforced:
        keys = ", ".join(gate.not_enforced)
        trail.warnings.append(f"axiom-tui does not act on these keys of `gate`: {keys}.")
    trail.warnings += _loosenings(layers, gate)
    return Layers(layers, gate, list(dict.fromkeys(trail.warnings)), trail.files)


def _loosenings(layers: list[Layer], gate: GatePolicy | None) -> Iterator[str]:
    """AXIOM's rules for merging let one layer take away what another seems to ask for."""
    extending = [each for each in layers if each.checks.extends]
    for layer in extending[:-1]:
        if (last := extending[-1]).checks.extends != layer.checks.extends:
            yield (
                f"{last.file} extends the profile {last.checks.extends}, which takes the place of "
                f"{layer.checks.extends} in {layer.file}. To run both, remove that `extends`."
            )
    for layer in layers if gate and gate.only_warns else ():
        if not layer.gate.is_empty and "mode" not in layer.gate.model_fields_set:
            yield f"The gate of {layer.file} only warns, since it has no `mode` and another has."


def _inherited(root: Path, trail: Trail) -> list[Layer]:
    for folder in roots_inherited_from(str(root)):
        for layer in _of_project(INHERITED, Path(folder), trail):
            if not layer.gate.is_empty:
                return [layer._replace(checks=ChecksSection())]
    return []


def _of_project(kind: str, root: Path, trail: Trail) -> list[Layer]:
    folder = Path(policy_folder(str(root)))
    layers = _read(kind, folder / CONFIG, trail, root)
    if not layers or layers[0].gate.is_empty:
        return layers + _read(kind, folder / GATE_PROFILE, trail, root)
    if os.path.lexists(folder / GATE_PROFILE):
        unused = trail.name_of(folder / GATE_PROFILE)
        trail.warnings.append(f"{unused} has no effect, since {layers[0].file} has a `gate`.")
    return layers


def _read(kind: str, file: Path, trail: Trail, project: Path | None = None) -> list[Layer]:
    reader = LayerReader(file, trail, project)
    config = reader.read()
    if config is None:
        return []
    return [Layer(kind, trail.name_of(file), reader.extended, config.gate, config.checks)]


def _under_locks(layers: list[Layer], trail: Trail) -> list[Layer]:
    locked_by: dict[str, str] = {}
    result = []
    for layer in reversed(layers):
        gate, voided = without_locked(layer.gate, set(locked_by))
        trail.warnings += [
            f"{layer.file}: gate.{key} has no effect, since {locked_by[key]} locks it."
            for key in voided
        ]
        locked_by = dict.fromkeys(layer.gate.locked, layer.file) | locked_by
        result.append(layer._replace(gate=gate))
    return result[::-1]


def _require_version(layer: Layer) -> None:
    wanted = layer.gate.min_axiom_version or ""
    if tuple(map(int, re.findall(r"\d{1,9}", wanted)[:3])) > AXIOM_VERSION:
        ours = ".".join(map(str, AXIOM_VERSION))
        message = (
            f"{layer.file} requires AXIOM {wanted}, and this axiom-tui reads the policy of "
            f"AXIOM {ours}. Upgrade axiom-tui."
        )
        raise AxiomError(Code.PROFILE_VERSION, message, layer.file)
