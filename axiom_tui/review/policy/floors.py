"""Which built-in profile a plan must pass where the project names none."""

from axiom_tui.engine.checks.profiles import DEFAULT, REVIEW
from axiom_tui.model.decision import AUTOMATIC, Actor
from axiom_tui.review.state.project import Project
from axiom_tui.store.workspace_marker import workspace_around


def fallbacks_for(decider: Actor | None) -> tuple[str, ...]:
    """None stands for a person. `review` leaves to the reader what `default` refuses unread."""
    if decider is None or decider.is_person:
        return (REVIEW,)
    # An automatic approval stands in for a person, and yet nobody reads the plan.
    return (REVIEW, DEFAULT) if decider == AUTOMATIC else (DEFAULT,)


def fallbacks_of(project: Project) -> tuple[str, ...]:
    """What is written into a workspace reaches the project only through a person."""
    if project.decider and workspace_around(str(project.root)):
        return fallbacks_for(None)
    return fallbacks_for(project.decider)
