"""Plans that wait to write the same file."""

from collections import defaultdict
from collections.abc import Iterable

from axiom_tui.model.digests import short
from axiom_tui.model.signal import Signal
from axiom_tui.model.wording import some
from axiom_tui.review.standing import Standing


def overlap_signals(plan: Standing, others: Iterable[Standing]) -> list[Signal]:
    """One signal for each shared path. `others` may hold the plan itself, and decided plans."""
    paths = _waiting_paths(plan)
    rivals: defaultdict[str, list[str]] = defaultdict(list)
    targets = set(paths)
    for other in others:
        if other.root == plan.root and other.digest != plan.digest:
            label = f"{other.name} ({short(other.digest)})"
            for path in targets.intersection(_waiting_paths(other)):
                rivals[path].append(label)
    return [Signal("overlap", _message(rivals[path]), path) for path in paths if path in rivals]


def _waiting_paths(plan: Standing) -> list[str]:
    return plan.bundle.manifest.paths if plan.waiting and plan.bundle else []


def _message(labels: list[str]) -> str:
    plans = "plan" if len(labels) == 1 else "plans"
    return f"Also changed by the waiting {plans} {some(labels)}. Compare them before approving."
