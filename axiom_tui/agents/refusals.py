"""What a model is told about a refusal: what to change, and never the content at fault."""

from axiom_tui.engine.checks.rules.breach import Breach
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
    if all(finding.predicate == "manifest.requireSigned" for finding in errors):
        lines = ["Nothing was written: the edit needs a signature. Tell your user, and wait:"]
    for finding in errors[:_MOST_FINDINGS]:
        remedy = _ALREADY_THERE if finding.preexisting else _REMEDIES.get(finding.predicate, "")
        place = f"{finding.path}: " if finding.path and finding.path not in finding.message else ""
        lines.append(f"- {place}{finding.message} {remedy}".rstrip() + f" [{finding.id}]")
    if len(errors) > _MOST_FINDINGS:
        lines.append(f"- {len(errors) - _MOST_FINDINGS} more findings.")
    return "\n".join(lines)


def about_breaches(breaches: list[Breach]) -> str:
    heading = "The call was stopped: the project's policy forbids it. Do not try another way."
    return _listed(heading, breaches)


def about_asked_command(breaches: list[Breach]) -> str:
    heading = "The call was stopped: only a person may decide about it. Ask your user to run it."
    return _listed(heading, breaches)


def question_about(breaches: list[Breach]) -> str:
    """The agent shows this to its user."""
    return _listed("The project's policy leaves this command to you.", breaches)


def about_warnings(breaches: list[Breach]) -> str:
    return _listed("The project's policy warns of this. Undo it if it was a mistake.", breaches)


def about_written(breaches: list[Breach]) -> str:
    if denied := [each for each in breaches if each.outcome == "deny"]:
        heading = (
            "What you wrote breaks the project's policy, and the reviewer is shown that. "
            "Put it right, or tell your user why it must stay."
        )
        return _listed(heading, denied)
    return about_warnings(breaches) if breaches else ""


def _listed(heading: str, breaches: list[Breach]) -> str:
    lines = [f"- {each.message} [{each.code}]" for each in breaches[:_MOST_FINDINGS]]
    if len(breaches) > _MOST_FINDINGS:
        lines.append(f"- {len(breaches) - _MOST_FINDINGS} more.")
    return "\n".join([heading, *lines])


def about_answer(answer: Answer) -> str:
    """For any state but `applied`."""
    if answer.freeze:
        return f"Nothing was written. {frozen_by(answer.freeze)} Stop, and tell your user."
    if answer.state == "branched" and (decision := answer.decision):
        return (
            f"The reviewer approved this change onto the new branch {decision.branch}, as the "
            f"commit {(decision.commit or '')[:12]}. The project's files are unchanged. "
            "Do not make the change again."
        )
    ending = _ENDINGS[answer.state]
    return f"{ending} {answer.feedback}".strip()


def about_held_edit(answer: Answer) -> str:
    """For an edit that the agent's own tool is not to write."""
    if answer.state != "applied":
        return about_answer(answer)
    written = _AMENDED if answer.plan.amendments else _ALREADY_WRITTEN
    return f"{written} {answer.feedback}".strip()
