import pytest

from axiom_tui.review.state.project import Project
from tests.support.workspaces import LINES, Run, committed


@pytest.fixture
def project(root):
    files = {
        "a.txt": LINES,
        "b.txt": "b\n",
        "docs/guide.md": "guide\n",
        "package.json": "{}\n",
        ".gitignore": "node_modules/\nbuild/\n*.log\n__pycache__/\n",
        "node_modules/left/index.js": "left\n",
        "debug.log": "old\n",
    }
    with Project(committed(root, files)) as project:
        yield project


@pytest.fixture
def run(project):
    return Run(project)
