"""What a model is told about a refusal: what to change, and never the content at fault."""

from axiom_tui.model.report import Finding
from axiom_tui.review.feedback.wait import Answer
from axiom_tui.review.policy.freeze import frozen_by

_MOST_FINDINGS = 20
_REMEDIES = {
    "repo.noOverwriteOf": "For a lock file, edit the list of dependencies instead, "
    "and let the package manager write it.",
    "content.noSecrets": "Never write the value itself, even in a test or an example.",
    "path.noEnvFiles": "If the file must change, ask your user to change it or to waive the "
    "finding.",
}
_ALREADY_THERE = (
    "It was in the file before your edit. Leave it, and ask your user to waive the finding."
)
_ALREADY_WRITTEN = (
    "The reviewer approved this edit, and it is already written. "
    "Do not repeat it. Read the file again and go on."
)
_AMENDED = "This call was not run, since the review has written the files. Read them again."
_ENDINGS = {
    "pending": "The reviewer has not decided yet. Nothing was written.",
    "stale": "Nothing was written: a file changed while the plan waited. "
    "Read it again, then redo the edit.",
    "approved": "The edit is approved, and another tool call is writing it. Do not repeat it.",
    "diverged": "What was written differs from what the reviewer approved, and they have been "
    "shown the difference. Read the files again before you go on.",
    "rejected": "The reviewer rejected the edit. Nothing was written.",
    "dismissed": "The reviewer put the edit aside. Nothing was written. "
    "Ask your user before you try it again.",
    "superseded": "Nothing was written: a later plan took this one's place. "
    "If you still need this edit, redo it once that one is decided.",
    "overwritten": "The edit was applied, and an undo has since overwritten it. "
    "Read the files again.",
    "rolled-back": "The edit was applied and then taken back. Read the files again.",
    "interrupted": "The write was cut off. Stop, and ask your user to run `axiom-tui recover`.",
    "invalid": "The stored plan is damaged. Nothing was written. Redo the edit.",
}


def about_findings(findings: list[Finding]) -> str:
    errors = [finding for finding in findings if finding.severity == "error"]
    lines = ["Nothing was written: the edit fails the project's checks. Change this and try again:"]
    for finding in errors[:_MOST_FINDINGS]:
        remedy = _ALREADY_THERE if finding.preexisting else _REMEDIES.get(finding.predicate, "")
        lines.append(f"- {finding.message} {remedy}".rstrip() + f" [{finding.id}]")
    if len(errors) > _MOST_FINDINGS:
        lines.append(f"- {len(errors) - _MOST_FINDINGS} more findings.")
    return "\n".join(lines)


def about_answer(answer: Answer) -> str:
    """For any state but `applied`."""
    if answer.freeze:
        return f"Nothing was written. {frozen_by(answer.freeze)} Stop, and tell your user."
    ending = _ENDINGS[answer.state]
    return f"{ending} {answer.feedback}".strip()


def about_held_edit(answer: Answer) -> str:
    """For an edit that the agent's own tool is not to write."""
    if answer.state != "applied":
        return about_answer(answer)
    written = _AMENDED if answer.plan.amendments else _ALREADY_WRITTEN
    return f"{written} {answer.feedback}".strip()
