"""`axiom-tui doctor`."""

from pathlib import Path

from axiom_tui.agents.setup.doctor.checks import examine
from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.cli.context import CommandContext, paint, project_command
from axiom_tui.cli.main import REFUSED
from axiom_tui.diff.visible import visible
from axiom_tui.model.wording import count
from axiom_tui.review.state.project import Project

_STATUS_COLOURS = {"ok": "green", "info": None, "warn": "yellow", "fail": "red"}


@project_command("doctor")
def doctor_command(call: CommandContext) -> int:
    """Test the wiring of each agent, and say how to fix what fails."""
    root = Path(next(iter(wired_projects(str(call.project.root))), call.project.root))
    folder = Path.cwd() if Path.cwd().is_relative_to(root) else call.project.root
    with Project(root, guards=call.project.guards) as project:
        results = examine(project, folder)
    for result in results:
        status = paint(f"{result.status:<4}", _STATUS_COLOURS[result.status])
        call.write(f"{status}  {visible(f'{result.subject}: {result.message}')}")
        if result.fix:
            call.say(f"      {result.fix}")
    failures = sum(result.status == "fail" for result in results)
    call.answer({"ok": not failures, "checks": [result._asdict() for result in results]})
    call.say(f"{count(failures, 'check')} failed." if failures else "The wiring holds.")
    return REFUSED if failures else 0
