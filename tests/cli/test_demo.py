"""The demo shows a newcomer the loop."""

from axiom_tui.cli.demo.agent import ScriptedAgent
from tests.support.reviewer import reviewing


async def test_its_agent_answers_a_rejection_with_a_revision(root):
    with ScriptedAgent(root) as agent:
        agent.set_the_scene()
        async with reviewing(root) as reviewer:
            await reviewer.select("plans", "Add")
            await reviewer.press("x", *"Round it", "enter")
            agent.play_in_the_background()
            await reviewer.sees("Add discount codes", "plans")
            await reviewer.select("plans", "Add")
            await reviewer.sees("Only what changed since the version that you rejected")
            await reviewer.sees("strip()")
            assert "cart.py" not in reviewer.pane("diff")


async def test_its_shell_work_can_be_sent_back_and_is_revised(root):
    with ScriptedAgent(root) as agent:
        agent.set_the_scene()
        async with reviewing(root) as reviewer:
            await reviewer.sees("$ python tools/replace.py")
            assert "run by Kettle Ltd" in (root / "docs/about.md").read_text()
            assert "at Kettle" in (root / "docs/receipt.txt").read_text()
            await reviewer.press("x", *"Not the company", "enter")
            agent.play_in_the_background()
            await reviewer.sees("The company is Tea Corner Ltd again")
            await reviewer.sees("Only what changed since the version that you rejected")
    about = (root / "docs/about.md").read_text()
    assert about.startswith("# About Kettle\n")
    assert "run by Tea Corner Ltd" in about
