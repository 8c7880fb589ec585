"""`t` in the app."""

from tests.support.mcp_client import agent_in_memory, confirming, held
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, configure, reviewing
from tests.support.terminal import in_a_terminal
from tests.support.verify_runs import SPAWNS, await_their_end


def use(command):
    configure(f"[verify]\ncommand = '''{command}'''\n")


async def test_the_command_is_confirmed_once_and_its_result_follows_tree_and_plan(root):
    write_files(root, {"other.txt": "1"})
    sealed(root, "greet", {"a.txt": "[b]hello\n", "b.txt": "b\n"})
    async with reviewing(root) as reviewer:
        await reviewer.press("t", "enter")
        assert "Type a shell command" in reviewer.words
        await reviewer.type("cat a.txt")
        await reviewer.press("enter")
        await reviewer.sees("✓ `cat a.txt` passed")
        assert "[b]hello" in reviewer.dialog
        await reviewer.press("escape")
        assert "test ✓" in reviewer.pane("checks")

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("a")
        assert "✓ `cat a.txt` passed" in reviewer.words
        write_files(root, {"other.txt": "2"})
        await reviewer.press("escape", "a")
        assert "Out of date, as files changed" in reviewer.words

        await reviewer.press("escape", "4", "enter")
        assert "[b]hello" in reviewer.dialog
        await reviewer.press("t")
        await reviewer.sees("✓ `cat a.txt` passed")
        await reviewer.press("escape")
        write_files(root, {"other.txt": "3"})
        await reviewer.sees("test ◌")

        await reviewer.press("2", "j", "-", "a")
        assert "Out of date, as the plan changed" in reviewer.words
    assert list(files_of(root)) == ["other.txt"]


async def test_a_run_streams_goes_on_while_hidden_and_is_cancelled(root, tmp_path):
    use("seq 100; " + SPAWNS.format(tmp_path / "pids"))
    sealed(root, "greet", {"a.txt": "hello\n"})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("t")
        await reviewer.sees("│ spawned")
        await reviewer.press("g")
        assert " 1 2 3 " in reviewer.words
        await reviewer.press("escape")
        assert "testing…" in reviewer.screen
        await reviewer.press("t", "c")
        await reviewer.sees("was cancelled")
        await_their_end(tmp_path / "pids")
        await reviewer.press("e", "ctrl+u", *"echo $COLUMNS", "enter")
        await reviewer.sees("│ 76")
        await reviewer.sees("✓ `echo $COLUMNS` passed")


def test_quitting_ends_the_run(root, tmp_path):
    use(SPAWNS.format(tmp_path / "pids"))
    sealed(root, "greet", {"a.txt": "hello\n"})
    with in_a_terminal("--root", root) as terminal:
        terminal.sees("hello")
        terminal.type("t")
        terminal.sees("│ spawned")
        terminal.type("\x11")
        assert terminal.exit_code() == 0
    await_their_end(tmp_path / "pids")


async def test_a_failure_goes_to_the_agent_with_the_rejection_unless_held_back(root):
    use("cat a.txt; exit 2")
    async with agent_in_memory(root) as agent, reviewing(root, NARROW) as reviewer:
        for name, keys in [("first", ["enter"]), ("second", ["tab", *"No", "enter"])]:
            digest = await agent.seals(root, name, {"a.txt": f"{name} boom\n"})
            call, _ = await held(root, agent.is_refused("apply", **confirming(digest)))
            await reviewer.sees(f"{name} boom")
            await reviewer.press("t")
            await reviewer.sees("failed with exit code 2")
            await reviewer.press("escape", "x", *keys)
            assert (f"{name} boom" in (await call)["message"]) == (name == "first")
