"""Each CLI under the `gate` section of `axiom.json`, wired and in a workspace."""

import pytest

from tests.real_agents.machine import RUN
from tests.support.policies import write_gate


@pytest.mark.parametrize("way", ["turn", "run"])
def test_what_the_policy_forbids_is_stopped_and_the_model_reads_why(machine, way):
    cli, project = machine.cli, machine.project
    rules = [
        {"pattern": "denied", "reason": "Not from here."},
        {"pattern": "asked", "reason": "It goes live.", "decision": "ask"},
    ]
    write_gate(project, deny=["closed.txt"], commands={"deny": rules})
    arguments = cli.unattended(cli.asked("Add the files"))
    if way == "run":
        machine.start_agent(arguments=cli.without_trust(arguments), under=RUN)
    else:
        machine.init("--review", "turn")
        machine.start_agent(arguments=arguments)
    assert "closed to agents" in machine.call(cli.create(project / "closed.txt", "x"))
    assert "Not from here." in machine.call(cli.shell("touch denied"))
    assert "It goes live." in machine.call(cli.shell("touch asked"))
    assert "axiom-tui:" not in machine.call(cli.create(project / "open.txt", "x"))
    machine.finish()
    assert [plan["paths"] for plan in machine.run("list")["plans"]] == [["open.txt"]]
