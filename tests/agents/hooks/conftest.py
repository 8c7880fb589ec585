import shutil

import pytest

from axiom_tui.review.state.project import Project
from tests.support.projects import write_files
from tests.support.scripted_agent import Agent, Person, sh

LINES = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture(scope="session")
def _first_commit(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    files = {"a.txt": "a\n", "long.txt": LINES, "src/cart.py": "rate = 19\n", "run.sh": "go\n"}
    write_files(root, files | {".gitignore": ".env\n*.log\nbuild/\n"})
    commit = "git init -qb main --template=; git add .; git commit -qm Start"
    sh(root, f"export HOME=$PWD XDG_CONFIG_HOME=; chmod -R u=rwX,go=rX .; chmod 755 *.sh; {commit}")
    return root


@pytest.fixture
def shop(root, _first_commit):
    """A repository with one commit."""
    shutil.copytree(_first_commit, root, dirs_exist_ok=True)
    sh(root, "git update-index --refresh")
    return root


@pytest.fixture
def person(shop):
    with Project(shop) as project:
        project.store.database.require_on_disk()
        yield Person(project)


@pytest.fixture
def agent(shop, person):
    return Agent(shop)
