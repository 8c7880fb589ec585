"""Runs an installed command far from the checkout: an apply, its undo, and each theme."""

import json
import os
import pty
import select
import subprocess
import sys
import termios
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

THEMES = Path(__file__).parents[1] / "themes"
PATIENCE_SECONDS = 60
BROKEN = [f"a.{suffix}" for suffix in ("go", "js", "json", "py", "rs", "toml", "ts", "tsx", "yml")]


def screen_until(terminal: int, *wanted: bytes) -> bytes:
    output, deadline = b"", time.monotonic() + PATIENCE_SECONDS
    while not all(each in output for each in wanted):
        if not select.select([terminal], [], [], max(deadline - time.monotonic(), 0))[0]:
            sys.exit(f"The app never showed {wanted!r}. It ended with {output[-500:]!r}")
        output += os.read(terminal, 65536)
    return output


def try_app(command: str, scratch: Path, root: str, theme: Path) -> None:
    config = scratch / "config" / "axiom-tui" / "config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f'theme = "{theme.stem}"\n')
    environment = {
        "XDG_CONFIG_HOME": str(scratch / "config"),
        "HOME": str(scratch),
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "LANG": "C.UTF-8",
    }
    terminal, inner = pty.openpty()
    termios.tcsetwinsize(terminal, (30, 120))
    app = subprocess.Popen(
        [command], cwd=root, env=environment, stdin=inner, stdout=inner, stderr=inner
    )
    try:
        # Without the TCSS there are no borders.
        output = screen_until(terminal, b"waiting", "╯".encode(), b"Checks")
        accent = tomllib.loads(theme.read_text())["ui"]["accent"]
        if accent.startswith("#"):
            red, green, blue = bytes.fromhex(accent[1:])
            assert f"2;{red};{green};{blue}".encode() in output, f"{theme.stem} is not applied"
        os.write(terminal, b"q")
        output += screen_until(terminal, b"\x1b[?1049l")
        assert b"Mistakes" not in output, f"the theme {theme.stem} is missing"
        assert app.wait(PATIENCE_SECONDS) == 0
    finally:
        app.kill()
        os.close(terminal)
        os.close(inner)


def files_of(root: Path) -> dict[Path, bytes]:
    files = (path for path in root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not {".git", ".axiom"} & {*path.parts}}


def try_parsers(run_json: Callable[..., dict], scratch: Path, root: str) -> None:
    """Each grammar is a compiled wheel of its own, which must suit this Python and tree-sitter."""
    # So large a YAML file goes to tree-sitter first.
    source = {"type": "inline", "content": "{ [ (" + " " * 70_000}
    artifacts = [{"path": path, "source": source} for path in BROKEN]
    plan = {"apiVersion": "axiom.dev/v2", "kind": "Plan", "name": "broken", "intent": "Break."}
    (scratch / "plan.json").write_text(json.dumps(plan | {"artifacts": artifacts}))
    digest = run_json("compile", "plan.json", "--root", root)["manifestDigest"]
    signals = run_json("show", digest, "--root", root)["signals"]
    assert [each["path"] for each in signals if each["kind"] == "syntax-error"] == BROKEN, signals


def main(command: str, scratch: Path) -> None:
    def run_json(*arguments: str) -> dict:
        home = {"HOME": str(scratch), "PATH": os.environ["PATH"]}
        line = [command, *arguments, "--json"]
        return json.loads(
            subprocess.check_output(line, cwd=scratch, env=home, stdin=subprocess.DEVNULL)
        )

    root = run_json("demo", "--root", "shop")["root"]
    plans = run_json("list", "--root", root)["plans"]
    states = {plan["state"] for plan in plans}
    assert states == {"applied", "pending", "stale", "unreviewed"}, states
    digest = next(plan["manifestDigest"] for plan in plans if plan["name"] == "add-discounts")
    before = files_of(Path(root))
    assert run_json("apply", digest, "--confirm", digest, "--root", root)["status"] == "applied"
    assert files_of(Path(root)) != before
    run_json("rollback", digest, "--confirm", digest, "--root", root)
    assert files_of(Path(root)) == before
    assert run_json("verify", "--root", root)["ok"]
    try_parsers(run_json, scratch, root)
    themes = sorted(THEMES.glob("*.toml"))
    for theme in themes:
        try_app(command, scratch, root, theme)
    print(f"The wheel runs outside the checkout, in {len(themes)} themes.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
