import pytest

from axiom_tui.agents.hooks.dialects import DIALECTS
from axiom_tui.engine.checks.findings import why_not_waivable
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.review.edit.auto_approve import approve_automatically, auto_approval_from
from axiom_tui.review.gate.approve import approve_plan
from axiom_tui.review.policy.assessment import assess
from axiom_tui.store.review_mode import set_review_mode
from tests.support.hook_payloads import Hook, creation, payload
from tests.support.policies import write_gate, write_json, write_layer
from tests.support.scripted_agent import wait_until

pytestmark = pytest.mark.processes

KEY = "AKIA" + "Q7RZ4M2XK9WTB5NH"


@pytest.fixture
def turns(person):
    set_review_mode(person.store.data, "turn")


def write(agent, path, text="x\n"):
    arguments = {"file_path": str(agent.root / path), "content": text}
    return agent.use("Write", arguments, f"printf %s '{text}' > '{path}'")


def said(sent, *options):
    hook = Hook(sent, *options)
    try:
        return hook.reply()
    finally:
        hook.close()


@pytest.mark.parametrize("name", DIALECTS)
def test_every_agent_is_denied_a_closed_path(name, shop):
    write_gate(shop, deny=["ops/**"])
    sent = payload(name, shop, *creation(name, shop, "ops/a.txt", "x"))
    reply = str(said(sent, "--agent", name))
    assert "deny" in reply.replace("path.deny", "")
    assert "ops/a.txt is closed to agents by the glob ops/**" in reply


def test_a_command_is_denied_or_put_to_the_user_even_without_a_store(shop):
    rules = [{"argv": ["deploy"], "reason": "It goes live.", "decision": "ask"}]
    write_layer("organisation", shop, gate={"commands": {"pack": "core", "deny": rules}})

    def answer(name, command):
        reply = said(payload(name, shop, "Bash", {"command": command}), "--agent", name)
        return reply and reply["hookSpecificOutput"]["permissionDecision"]

    assert answer("claude", "git push -f") == "deny"
    assert (answer("claude", "deploy"), answer("codex", "deploy")) == ("ask", "deny")
    assert answer("claude", "ls") is None
    assert not (shop / ".git/axiom-review").exists()


@pytest.mark.parametrize("mode", ["edit", "turn"])
def test_each_rule_denies_an_edit_in_either_mode(mode, shop, agent, person):
    set_review_mode(person.store.data, mode)
    write_gate(
        shop, deny=["src/no"], allow=["src/**"], maxBytes=40, steer="require", steerGlobs=["src/p"]
    )
    (shop / "src/link").symlink_to("no")
    told = {
        "path.deny": write(agent, "src/link"),
        "path.allow": write(agent, "b.txt"),
        "content.maxBytes": write(agent, "src/b", "x" * 41),
        "content.noSecrets.awsKey": write(agent, "src/b", KEY),
        "steer.requireApply": write(agent, "src/p"),
        "ERR_CONTAINMENT": write(agent, "../out"),
    }
    assert [code for code, text in told.items() if f"[{code}]" not in text] == []
    assert KEY not in str(told)
    assert (person.inbox(), person.writes()) == ([], [])


def test_what_a_file_already_holds_does_not_stop_an_edit(shop, agent, turns):
    write_gate(shop, maxBytes=20)
    (shop / "a.txt").write_text(f"{KEY}\nold\n")
    arguments = {"file_path": str(shop / "a.txt"), "old_string": "old", "new_string": "new"}
    assert agent.use("Edit", arguments, "sed -i s/old/new/ a.txt") == ""


def test_an_asked_path_waits_for_a_person_in_turn_mode(shop, agent, person, turns):
    write_gate(shop, ask=["src/**"])
    assert write(agent, "b.txt") == ""
    with person.app(), agent.waiting(write, agent, "src/b.txt") as told:
        (plan,) = wait_until(lambda: [each for each in person.inbox() if each.state == "pending"])
        assert not approve_automatically(person.project, plan, [], auto_approval_from("5m **"))
        unread = approve_plan(person.project, plan, plan.digest, WriteContext(AUTOMATIC), plan.tree)
        assert "Only a person" in unread.error.message
        assert not (shop / "src/b.txt").exists()
        person.approve(plan)
        assert told() == ""
    assert (shop / "src/b.txt").read_text() == "x\n"
    assert agent.begin("Bash", {"command": "rm src/*.py"})[1].verdict == "ask"


def test_an_unpredicted_edit_of_an_asked_path_is_held_too(shop, agent, person, turns):
    write_gate(shop, ask=["a.txt"])
    edit = "NotebookEdit", {"notebook_path": str(shop / "a.txt")}, "echo b > a.txt"
    with person.app(), agent.waiting(agent.use, *edit) as told:
        person.reject("No.")
        assert "undone" in told()
    assert (shop / "a.txt").read_text() == "a\n"


def test_warn_mode_tells_the_agent_and_hard_still_denies(shop, agent, person, turns):
    write_gate(shop, mode="warn", deny=["b.txt"], maxBytes=5, hard=["content.*"])
    assert "warns of this" in write(agent, "b.txt")
    assert assess(person.project, person.entry()).blocker is None
    assert "was stopped" in write(agent, "c.txt", "too long")


def test_a_command_that_names_a_closed_path_does_not_run(shop, agent):
    write_gate(shop, deny=["src/**"])
    assert "[path.deny]" in agent.shell("cd src && rm *.py")
    assert "[git.destructiveTree]" in agent.shell("git reset --hard")
    assert agent.shell("cat src/cart.py > copy.py 2>/dev/null") == ""
    assert (shop / "src/cart.py").exists()


@pytest.mark.parametrize("hard", [[], ["path.deny"]])
def test_what_a_shell_really_wrote_is_told_and_fails_the_work(hard, shop, agent, person):
    write_gate(shop, deny=["src/**", "*.lock"], hard=hard)
    agent.prompt()
    assert agent.shell('file=uv.lock; echo 1 > "$file"') == ""
    assert "breaks the project's policy" in agent.shell('file=src/cart.py; echo 1 > "$file"')
    assessment = assess(person.project, person.entry())
    (finding,) = assessment.report.findings
    assert (finding.id, finding.path) == ("gate.path.deny", "src/cart.py")
    assert assessment.blocker
    assert bool(why_not_waivable(finding)) == bool(hard)


def test_an_extended_file_is_protected_like_the_layer_itself(shop, agent, person):
    write_json(shop / "policy (1).json", {})
    write_layer("project", shop, extends=["../policy (1).json"], checks={"checks": []})
    assert "no agent may edit it" in write(agent, "policy (1).json", "{ }")
    agent.turn("echo | tee -a policy*")
    (finding,) = assess(person.project, person.entry()).report.findings
    assert "protected" in why_not_waivable(finding)


def test_a_faulty_layer_stops_edits_and_commands(shop, agent):
    file = write_layer("user", shop, gate={"deny": 1})
    assert str(file) in write(agent, "b.txt")
    assert str(file) in agent.shell("touch b.txt")
    assert not (shop / "b.txt").exists()
