"""Which file a path names, and which files no agent may edit."""

from pathlib import Path

import pytest

from axiom_tui.agents.hooks.predict.targets import Targets
from axiom_tui.model.errors import AxiomError
from tests.support.projects import write_files


@pytest.fixture
def targets(root):
    write_files(root, {"src/a.py": "", ".axiom/axiom.json": "{}", "dotfiles/claude.json": "{}"})
    (root / ".claude").mkdir()
    (root / "dotfiles/cursor").mkdir()
    (root / "src/deep").mkdir()
    links = {
        "state": ".axiom",
        "harmless.json": ".codex/hooks.json",
        ".claude/settings.json": "../dotfiles/claude.json",
        ".cursor": "dotfiles/cursor",
        "alias.py": "src/a.py",
        "deep": "src/deep",
        "away": "..",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    return Targets(root, root)


@pytest.mark.parametrize(
    "path",
    [
        ".axiom/review/review.db",
        ".AXIOM/axiom.json",
        "src/../.axiom/new",
        "vendor/.axiom/axiom.json",
        "state/axiom.json",
        ".claude/settings.json",
        ".Claude/Settings.Local.json",
        ".codex/config.toml",
        ".codex/rules/axiom-review.rules",
        ".cursor/cli.json",
        ".gemini/settings.json",
        ".github/hooks/any.json",
        "harmless.json",
        "dotfiles/claude.json",
        "dotfiles/cursor/hooks.json",
        "{home}/.claude/settings.json",
    ],
)
def test_the_gates_files_are_refused_by_any_name(path, targets):
    with pytest.raises(AxiomError, match="no agent may edit"):
        targets.locate(path.format(home=Path.home()))


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ("src/../b.py", "b.py"),
        ("alias.py", "src/a.py"),
        ("away/project/src/a.py", "src/a.py"),
        (".claude/commands/go.md", ".claude/commands/go.md"),
        (".github/workflows/ci.yml", ".github/workflows/ci.yml"),
    ],
)
def test_a_path_names_the_file_that_will_change(given, path, targets):
    assert targets.locate(given) == path
    assert targets.inside == [path]
    assert targets.outside == []


def test_a_removal_names_the_link_itself(targets):
    assert targets.locate("alias.py", removing=True) == "alias.py"


@pytest.mark.parametrize("given", ["../other.txt", "away/other.txt", "../project-2/a.py"])
def test_outside(given, targets):
    targets.locate(given)
    assert targets.inside == []
    assert targets.outside == [given]


@pytest.mark.parametrize("given", ["", "a\0b"])
def test_a_path_that_names_no_file_is_refused(given, targets):
    with pytest.raises(AxiomError, match="names no file"):
        targets.locate(given)


@pytest.mark.parametrize("given", ["~/project/a.py", "deep/../a.py"])
def test_a_path_that_tools_read_differently_is_unclear(given, targets):
    targets.locate(given)
    assert targets.is_unclear
