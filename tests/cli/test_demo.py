"""The demo shows a newcomer the loop."""

from axiom_tui.cli.demo.agent import ScriptedAgent
from tests.support.reviewer import reviewing


async def test_its_agent_answers_a_rejection_with_a_revision(root):
    with ScriptedAgent(root) as agent:
        agent.set_the_scene()
        async with reviewing(root) as reviewer:
            await reviewer.press("x", *"Round it", "enter")
            agent.play_in_the_background()
            await reviewer.sees("Only what changed since the version that you rejected")
            await reviewer.sees("strip()")
            assert "cart.py" not in reviewer.pane("diff")
