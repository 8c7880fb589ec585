"""From a project with no setup to an audited commit, with each CLI."""

from tests.real_agents.machine import COMMAND, RUN
from tests.real_agents.test_run import at_its_stop, take_a_turn
from tests.support.programs import git
from tests.support.projects import files_of, write_files


def test_an_approved_turn_is_committed_alone_and_passes_the_audit_in_a_clone(machine):
    cli, project, clone = machine.cli, machine.project, machine.worktree
    write_files(machine.home, {".gitconfig": "[user]\nname = Ada\nemail = ada@example.com\n"})
    app = machine.open_app()
    arguments = cli.without_trust(cli.unattended(cli.asked("Add the greetings")))
    machine.start_agent(arguments=arguments, under=RUN)
    take_a_turn(machine, project)
    told = machine.call(cli.shell(f"{COMMAND} --root {project} commit 2>&1"))
    assert "only a person outside it can decide" in told
    machine.model.say("Done.")
    app.approve(at_its_stop(machine, app)["manifestDigest"])
    machine.await_exit()
    app.sees("1 to commit")
    approved = files_of(project)
    write_files(project, {"README.md": (project / "README.md").read_text() + "\nMine.\n"})

    app.press("C-g")
    app.sees("Enter commits")
    app.press("Enter")
    app.sees("Committed 4 files")

    assert (project / "README.md").read_text().endswith("Mine.\n")
    git(project, "clone", "--quiet", ".", str(clone))
    assert files_of(clone) == approved
    audit = machine.run("audit", "HEAD~..HEAD", folder=clone)
    (commit,) = audit["commits"]
    assert audit["ok"] and commit["status"] == "reviewed"
    assert commit["subject"].strip('"') == "Add the greetings"  # opencode quotes its argument
    assert commit["approvals"] == [{"by": "Ada <ada@example.com>", "through": "app"}]
