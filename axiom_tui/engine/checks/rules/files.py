"""The rules about the paths and the contents that an agent writes."""

from collections.abc import Iterable, Iterator

from axiom_tui.diff.generated import is_lock_file
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.layers.gate import GatePolicy
from axiom_tui.engine.checks.layers.stack import gate_of
from axiom_tui.engine.checks.rules.breach import Breach, forbidden
from axiom_tui.engine.checks.secrets import PATTERNS, find_secrets, match_fingerprint
from axiom_tui.model.change import Change, ReadContent
from axiom_tui.model.digests import salted
from axiom_tui.model.report import Finding
from axiom_tui.model.wording import count, some, storable
from axiom_tui.store.store import Store

_PREDICATE = "gate"
_SYSTEM_FOLDERS = tuple(
    f"/{name}/" for name in ("etc", "usr", "bin", "sbin", "boot", "lib", "lib64", "proc", "sys")
)


def path_breaches(gate: GatePolicy, paths: Iterable[str]) -> Iterator[Breach]:
    denied, asked, planned = (
        GlobSet(globs, ignore_case=True) for globs in (gate.deny, gate.ask, gate.only_as_plans)
    )
    allowed = [(globs, GlobSet(globs)) for globs in gate.allow]
    for path in paths:
        if glob := denied.first_match(path):
            remedy = "Let the package manager write it" if is_lock_file(path) else "Leave it alone"
            message = f"{path} is closed to agents by the glob {glob}. {remedy}."
            yield forbidden(gate, "path.deny", message, path)
        if unmet := next((globs for globs, each in allowed if not each.matches(path)), None):
            message = f"{path} is not among the paths that agents may write: {some(unmet)}."
            yield forbidden(gate, "path.allow", message, path)
        if planned.matches(path):
            message = f"{path} may change only through a plan. Send one to the MCP server."
            yield forbidden(gate, "steer.requireApply", message, path)
        if glob := asked.first_match(path):
            yield Breach("path.ask", "ask", f"{path} needs a person, by the glob {glob}.", path)


def outside_breaches(gate: GatePolicy, paths: Iterable[str]) -> Iterator[Breach]:
    for path in paths:
        message = f"{path} is outside the project."
        if gate.outside == "deny":
            yield forbidden(gate, "ERR_CONTAINMENT", f"{message} Write inside it instead.")
        elif gate.outside == "warn" or path.startswith(_SYSTEM_FOLDERS):
            yield Breach("ERR_CONTAINMENT", "warn", message)


def content_breaches(gate: GatePolicy, path: str, new: bytes, old: bytes) -> Iterator[Breach]:
    """What the file held before is not held against the change."""
    if gate.max_bytes and len(old) <= gate.max_bytes < len(new):
        yield too_large(gate, path, len(new))
    lists = gate.no_secrets_exclude
    is_excluded = bool(lists) and all(GlobSet(globs).matches(path) for globs in lists)
    for name, line in find_secrets(new, gate.pii, []) if gate.no_secrets else ():
        pattern = PATTERNS[name]
        is_excusable = pattern.is_pii or name == "credentialAssignment"
        texts = pattern.texts_in(new)
        if (is_excluded and is_excusable) or texts <= pattern.texts_in(old):
            continue
        remedy = "Remove it" if pattern.is_pii else "Read it from the environment instead"
        message = f"Line {line} of {path} seems to hold {pattern.description}. {remedy}."
        breach = forbidden(gate, f"content.noSecrets.{name}", message, path)
        yield breach._replace(match=match_fingerprint(texts))


def too_large(gate: GatePolicy, path: str, size: int) -> Breach:
    message = (
        f"{path} gets {count(size, 'byte')}, over the limit of {gate.max_bytes:,}. "
        "Shorten it, or split it into several files."
    )
    return forbidden(gate, "content.maxBytes", message, path)


def change_breaches(gate: GatePolicy, changes: list[Change], read: ReadContent) -> list[Breach]:
    """For what is written already. A package manager may write a lock file, as under AXIOM."""
    found = list(path_breaches(gate, (storable(each.path) for each in changes)))
    for path, before, after in changes:
        if after and (gate.no_secrets or gate.max_bytes):
            old = read(path, before.sha256) if before else None
            new = read(path, after.sha256)
            found += content_breaches(gate, storable(path), new or b"", old or b"")
    return [each for each in found if each.outcome == "ask" or not is_lock_file(each.path or "")]


def gate_findings(store: Store, changes: list[Change], read: ReadContent) -> list[Finding]:
    """For unreviewed work and the plan of a workspace, which no hook could stop."""
    gate = gate_of(store.root)
    if gate is None:
        return []
    findings = []
    for code, outcome, message, path, match in change_breaches(gate, changes, read):
        if outcome == "ask":
            continue
        facts: dict[str, object] = {"hard": True} if gate.is_hard(code) else {}
        if match:
            facts["match"] = salted(match, str(store.database.recall("salt")))
        findings.append(
            Finding(
                id=f"{_PREDICATE}.{code}",
                severity="error" if outcome == "deny" else "warn",
                predicate=_PREDICATE,
                message=message,
                path=path,
                facts=facts,
            )
        )
    return findings
