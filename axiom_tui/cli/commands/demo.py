"""`axiom-tui demo`."""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from axiom_tui.cli.demo.agent import ScriptedAgent
from axiom_tui.cli.launch import open_app, require_terminal
from axiom_tui.cli.options import outer_root
from axiom_tui.model.errors import AxiomError, Code


@click.command("demo")
@click.option("--root", metavar="DIR", help="Build the project in this new folder, and keep it.")
@click.option("--json", "as_json", is_flag=True, help="Only build it, and print where it is.")
def demo_command(root: str | None, as_json: bool) -> int:
    """Watch a scripted agent work in a scratch project."""
    root = root or outer_root()
    if not as_json:
        require_terminal()
    with ExitStack() as stack:
        if root:
            folder = Path(root)
        elif as_json:
            folder = Path(tempfile.mkdtemp(prefix="axiom-demo-"), "shop")
        else:
            scratch = tempfile.TemporaryDirectory(prefix="axiom-demo-")
            folder = Path(stack.enter_context(scratch), "shop")
        _make_empty_folder(folder)
        agent = stack.enter_context(ScriptedAgent(folder))
        agent.set_the_scene()
        if as_json:
            agent.play_at_once()
            print(json.dumps({"root": str(folder.resolve())}))
            return 0
        agent.play_in_the_background()
        return open_app([str(folder)], may_fork=False)


def _make_empty_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        message = (
            f"{folder} is not an empty folder, and the demo writes over nothing. Name a new one."
        )
        raise AxiomError(Code.EXISTS, message)
    folder.mkdir(parents=True, exist_ok=True)
