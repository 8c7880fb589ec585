"""Running a bundle's checks. A check that cannot run is an error, never a pass."""

import time
from collections.abc import Callable, Iterator, Mapping

from axiom_tui.engine.checks.facts import Providers, facts_digest, provider_of
from axiom_tui.engine.checks.findings import fault_of, in_report_order, no_worse_than, verdict_of
from axiom_tui.engine.checks.floor import Policy, is_enabled, policy_for
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.integrity import SIZES, check_pre_images, check_sizes, pre_image_status
from axiom_tui.engine.checks.predicates.content import NoSecrets
from axiom_tui.engine.checks.predicates.review import NoNewSecrets
from axiom_tui.engine.checks.profiles import DEFAULT, SELF_PROTECT
from axiom_tui.engine.checks.registry import predicate_of, reads_repository
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions
from axiom_tui.model.errors import Code, coded
from axiom_tui.model.guards import GUARD
from axiom_tui.model.report import CheckReport, Finding, PreImageStatus, Profile
from axiom_tui.model.wire import API_VERSION, Check
from axiom_tui.store.store import Store

RunGuards = Callable[[list[Check], CheckInputs], list[list[Finding]]]
"""From the checks that name a guard to the findings of each."""


def run_checks(
    bundle: Bundle,
    store: Store | None,
    profile: str | None = None,
    *,
    fallback: str = DEFAULT,
    contents: Mapping[str, bytes] | None = None,
    tree: Versions | None = None,
    guards: RunGuards | None = None,
) -> CheckReport:
    """Check a verified bundle against the floor that `profile` names. Writes nothing.

    `fallback` is the floor if neither `profile` nor the project names one.
    A caller who has just read and hashed the new bytes or the targets passes them as `contents`
    and `tree`. Raises only if the floor cannot be loaded.

    Without a store there are only built-in profiles and inline content, and `repo.*` cannot run.
    """
    started = time.perf_counter()
    policy = policy_for(bundle.manifest, store.tree if store else None, profile, fallback)
    inputs = CheckInputs(bundle, store, tree)
    providers = Providers()
    with providers.using("manifest") as drift:
        drift.extend(check_pre_images(inputs))
    with providers.using("content"):
        inputs.read_contents(contents or {})
    run_profile(policy.profile, inputs, providers)
    with providers.using(SIZES) as found:
        found.extend(check_sizes(inputs, policy.profile.limits))
        found.extend(_unreported_content(inputs, providers.findings))
    run_guards(inputs, providers, guards)
    return report_of(policy, inputs, providers, started, pre_image_status(inputs, drift))


def run_profile(profile: Profile, inputs: CheckInputs, providers: Providers) -> None:
    """All but its guards."""
    inputs.profile = profile
    for check in profile.checks:
        if is_enabled(check, profile) and check.predicate != GUARD:
            with providers.using(provider_of(check.predicate)) as found:
                found.extend(_run_check(check, inputs))


def run_guards(inputs: CheckInputs, providers: Providers, guards: RunGuards | None) -> None:
    """They come last, and each has a time limit of its own."""
    checks = [check for check in inputs.profile.checks if check.predicate == GUARD]
    if not checks:
        return
    with providers.using(provider_of(GUARD)) as found:
        results = guards(checks, inputs) if guards else [_run_check(c, inputs) for c in checks]
        for check, findings in zip(checks, results, strict=True):
            found.extend(no_worse_than(finding, check.severity) for finding in findings)


def report_of(
    policy: Policy,
    inputs: CheckInputs,
    providers: Providers,
    started: float,
    pre_image: PreImageStatus,
) -> CheckReport:
    findings = in_report_order(policy.refusals + _without_repeats(providers.findings))
    return CheckReport(
        api_version=API_VERSION,
        kind="CheckReport",
        manifest_digest=inputs.bundle.manifest_digest,
        profile=policy.profile.name,
        verdict=verdict_of(findings),
        findings=findings,
        facts_digest=facts_digest(inputs, policy.profile),
        duration_ms=round((time.perf_counter() - started) * 1000),
        providers=providers.runs(),
        pre_image=pre_image,
    )


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """Where both secret scans run and fail a plan for the same secrets, AXIOM's reports them."""
    by_axiom = {
        (each.path, each.match)
        for each in findings
        if each.predicate == NoSecrets.name and each.severity == "error" and each.match
    }
    return [
        each
        for each in findings
        if each.predicate != NoNewSecrets.name or (each.path, each.match) not in by_axiom
    ]


def _run_check(check: Check, inputs: CheckInputs) -> Iterator[Finding]:
    try:
        inputs.require_time_left()
        predicate = predicate_of(check)
        if reads_repository(check.predicate):
            inputs.require_root()
        for finding in predicate.run(inputs):
            if check.id == SELF_PROTECT:  # a finding does not name its check, and waiving must know
                finding = finding.model_copy(update={"facts": finding.facts | {"check": check.id}})
            yield no_worse_than(finding, check.severity)
    except Exception as error:
        yield fault_of(check, coded(error))


def _unreported_content(inputs: CheckInputs, findings: list[Finding]) -> Iterator[Finding]:
    """Missing bytes are an error even where no check wanted to read them."""
    reported = {each.path for each in findings if each.facts.get("code") == Code.BLOB_MISSING}
    for path in inputs.unreadable:
        if path not in reported:
            yield inputs.unreadable_finding(SIZES, path)
