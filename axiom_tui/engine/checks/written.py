"""Running the checks on changes that a scan found, and that no bundle holds."""

import time
from collections.abc import Iterator, Mapping

from axiom_tui.engine.checks.config import layer_warnings
from axiom_tui.engine.checks.facts import Providers
from axiom_tui.engine.checks.floor import Policy, load_floor
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.plan import MaxArtifacts, MaxTotalBytes, ReservedNames
from axiom_tui.engine.checks.profiles import DEFAULT
from axiom_tui.engine.checks.rules.files import gate_findings
from axiom_tui.engine.checks.runner import RunGuards, report_of, run_guards, run_profile
from axiom_tui.engine.compile.compiler import TOOLCHAIN_VERSION
from axiom_tui.model.bundle import Artifact, Bundle, Manifest, PreImage, Toolchain
from axiom_tui.model.change import Change, ReadContent
from axiom_tui.model.digests import ABSENT
from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_PLAN_BYTES
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wire import API_VERSION, Check, Sha256
from axiom_tui.model.wording import storable
from axiom_tui.store.store import Store

_FORMAT_LIMITS = {MaxArtifacts.name: MAX_ARTIFACTS, MaxTotalBytes.name: MAX_PLAN_BYTES}
_BYTES_A_SECOND = 1_000_000
_FILES_A_SECOND = 200


def check_written(
    digest: str,
    changes: list[Change],
    read: ReadContent,
    store: Store,
    profile: str | None,
    fallback: str,
    guards: RunGuards | None = None,
) -> CheckReport:
    """Against the floor, as if the changes were yet to be made."""
    started, floor = time.perf_counter(), load_floor(store.tree, profile, fallback)
    checks = [check for check in floor.checks if not _is_about_the_format(check)]
    by_the_layers = layer_warnings(store.tree) + gate_findings(store, changes, read)
    policy = Policy(floor.model_copy(update={"checks": checks}), by_the_layers)
    inputs, providers = _WrittenInputs(digest, changes, read, store), Providers()
    run_profile(policy.profile, inputs, providers)
    run_guards(inputs, providers, guards)
    return report_of(policy, inputs, providers, started, "verified")


def _is_about_the_format(check: Check) -> bool:
    """Such a check only says what a plan document can hold."""
    if check.predicate in _FORMAT_LIMITS:
        return bool(check.params == {"max": _FORMAT_LIMITS[check.predicate]})
    return check.predicate == ReservedNames.name


class _Contents(Mapping[str, bytes]):
    """The new contents, read one at a time."""

    def __init__(self, changes: dict[str, Change], read: ReadContent) -> None:
        self._hashes = {
            name: (path, after.sha256) for name, (path, _, after) in changes.items() if after
        }
        self._read = read

    def __getitem__(self, name: str) -> bytes:
        return self._read(*self._hashes[name]) or b""

    def __contains__(self, name: object) -> bool:
        return name in self._hashes

    def __iter__(self) -> Iterator[str]:
        return iter(self._hashes)

    def __len__(self) -> int:
        return len(self._hashes)


def _artifact_of(name: str, change: Change, size: int) -> Artifact:
    """Not validated: a file on the disk can have a name that a plan cannot."""
    if change.after is None:
        return Artifact.model_construct(path=name, op="delete", mode="0644")
    return Artifact.model_construct(
        path=name,
        op="overwrite" if change.before else "create",
        mode="0755" if change.after.executable else "0644",
        digest=Sha256(sha256=change.after.sha256),
        bytes=size,
        origin="inline",
    )


def _manifest_of(digest: str, artifacts: list[Artifact], changes: dict[str, Change]) -> Manifest:
    """What expressions and guards are shown in place of a plan's."""
    return Manifest.model_construct(
        api_version=API_VERSION,
        kind="Manifest",
        name="changes",
        profile=DEFAULT,
        plan_digest=digest,
        artifacts=artifacts,
        checks=[],
        toolchain=Toolchain(axiom=TOOLCHAIN_VERSION, emitters={}),
        pre_image=[
            PreImage.model_construct(path=name, sha256=before.sha256 if before else ABSENT)
            for name, (_, before, _) in changes.items()
        ],
    )


class _WrittenInputs(CheckInputs):
    is_written = True

    def __init__(self, digest: str, changes: list[Change], read: ReadContent, store: Store) -> None:
        by_name = {storable(change.path): change for change in changes}
        self._changes = {name: by_name[name] for name in sorted(by_name)}
        self._read = read
        artifacts, lost = [], []
        for name, change in self._changes.items():
            content = read(change.path, change.after.sha256) if change.after else b""
            lost += [name] if content is None else []
            artifacts.append(_artifact_of(name, change, len(content or b"")))
        manifest = _manifest_of(digest, artifacts, self._changes)
        bundle = Bundle.model_construct(manifest=manifest, manifest_digest=digest)
        super().__init__(bundle, store, {name: each.before for name, each in self._changes.items()})
        self.contents = _Contents(self._changes, read)
        self.unreadable = {name: f"The copy of {name} is gone." for name in lost}
        # No limit of a plan bounds these, so a large change must not run out of time.
        self._deadline += self.declared_bytes / _BYTES_A_SECOND + len(changes) / _FILES_A_SECOND

    def replaced_content(self, path: str) -> bytes:
        real_path, before, _ = self._changes[path]
        return (self._read(real_path, before.sha256) if before else None) or b""
