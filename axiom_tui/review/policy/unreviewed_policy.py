"""A policy that an agent has changed is no policy, until a person has decided about that change."""

from axiom_tui.engine.checks.findings import in_report_order, provider_error
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.layers.stack import policy_paths
from axiom_tui.engine.checks.profiles import POLICY_FILES
from axiom_tui.model.errors import Code
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wording import some
from axiom_tui.review.state.work import all_work
from axiom_tui.store import layout
from axiom_tui.store.store import Store

_FINDING = "policy.unreviewed"


def distrusting_unreviewed_policy(store: Store, report: CheckReport) -> CheckReport:
    """The report of that work itself fails for those files already."""
    failing = {each.path for each in report.findings if each.severity == "error"}
    paths = [path for path in _changed_by_work(store) if path not in failing]
    if not paths:
        return report
    message = (
        f"Unreviewed work has changed {some(paths)}, so the checks cannot be trusted. "
        "Undo that change. If you want it, dismiss the work."
    )
    fault = provider_error(_FINDING, _FINDING, Code.POLICY_FLOOR, message)
    findings = in_report_order([*report.findings, fault])
    return report.model_copy(update={"findings": findings, "verdict": "error"})


def _changed_by_work(store: Store) -> list[str]:
    written = store.changes.unreviewed_paths()
    if not written:
        return []
    own = GlobSet([f"{layout.AXIOM}/{name}" for name in POLICY_FILES], ignore_case=True)
    extended = policy_paths(store.root)
    suspects = {path for path in written if path in extended or own.matches(path)}
    net = (change.path for work in all_work(store) for change in work.changes) if suspects else ()
    return sorted(suspects.intersection(net))
