import pytest

from tests.support.projects import write_files
from tests.support.signals import places, raised

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"
SENSITIVE = {
    ".github/workflows/test.yml": "ci-file",
    ".gitlab-ci.yml": "ci-file",
    "services/api/Jenkinsfile": "ci-file",
    ".husky/pre-commit": "hook-file",
    ".pre-commit-config.yaml": "hook-file",
    ".claude/settings.json": "agent-config",
    "docs/agents.md": "agent-config",
    ".mcp.json": "agent-config",
    "web/package.json": "dependency-file",
    "requirements-dev.txt": "dependency-file",
    "Cargo.lock": "dependency-file",
}


def numbered(lines):
    return "".join(f"line {number}\n" for number in range(lines))


@pytest.mark.parametrize(
    ("before", "after", "verb"),
    [(None, "2\n", "Adds"), ("1\n", "2\n", "Changes"), ("1\n", None, "Deletes")],
)
def test_a_sensitive_file_is_signalled_whatever_happens_to_it(root, before, after, verb):
    write_files(root, dict.fromkeys(SENSITIVE, before) if before else {})

    signals = raised(root, dict.fromkeys(SENSITIVE, after))

    assert {signal.path: signal.kind for signal in signals} == SENSITIVE
    assert {signal.message.split()[0] for signal in signals} == {verb}


def test_moving_a_workflow_away_is_signalled(root):
    write_files(root, {".github/workflows/test.yml": "on: push\n"})

    signals = raised(root, {".github/workflows/test.yml": None, "old.yml": "on: push\n"})

    assert places(signals) == [("ci-file", "old.yml", None)]
    assert signals[0].message.startswith("Moves a CI file away.")


def test_similar_names_and_unchanged_files_raise_nothing(root):
    write_files(root, {"package.json": "{}\n"})
    paths = ["src/hooks/useCart.ts", "docs/requirements.md", "src/agents.py", ".github/FUNDING.yml"]

    assert raised(root, dict.fromkeys([*paths, "package.json"], "{}\n")) == []


def test_the_executable_bit_is_signalled_in_both_directions(root):
    write_files(root, {"gains": "a\n", "keeps": "b\n", "loses": "c\n"})
    for name in ("keeps", "loses"):
        (root / name).chmod(0o755)

    files = {"gains": "a\n", "keeps": "edited\n", "loses": "c\n"}
    signals = raised(root, files, executable=["gains", "keeps"])

    assert places(signals) == [
        ("new-executable", "gains", None),
        ("lost-executable", "loses", None),
    ]


def test_only_new_binary_content_is_signalled(root):
    write_files(root, {"code.py": numbered(50), "from.png": PNG + b"1", "gone.png": PNG * 2})
    moved = {"from.png": None, "to.png": PNG + b"1"}

    signals = raised(root, {"code.py": PNG, "gone.png": None, **moved})

    assert places(signals) == [("binary", "code.py", None)]


@pytest.mark.parametrize("lines", [0, 49])
def test_a_file_that_loses_most_of_itself_is_signalled(root, lines):
    write_files(root, {"a": numbered(100)})

    signals = raised(root, {"a": numbered(lines)})

    assert places(signals) == [("mostly-deleted", "a", None)]
    assert f"from 100 lines to {lines}." in signals[0].message


def test_trimming_joining_and_rewriting_are_not_deleting(root):
    write_files(root, dict.fromkeys(["trimmed", "joined", "rewritten"], numbered(100)))
    write_files(root, {"short": numbered(6)})
    files = {
        "trimmed": numbered(60),
        "joined": numbered(100).replace("\n", " "),
        "rewritten": numbered(100).upper(),
        "short": numbered(1),
    }

    assert raised(root, files) == []
