"""Repository formats that libgit2 cannot read."""

import subprocess

import pytest

from tests.support.cli import undo
from tests.support.programs import git
from tests.support.projects import applied, data_dir, sealed, write_files

FORMATS = {
    "sparse index": ([], ["sparse-checkout", "set", "--sparse-index", "src"]),
    "split index": ([], ["update-index", "--split-index"]),
    "SHA-256": (["--object-format=sha256"], ["status"]),
    "reftable": (["--ref-format=reftable"], ["status"]),
}


@pytest.fixture(params=FORMATS)
def repository(request, root):
    options, afterwards = FORMATS[request.param]
    try:
        git(root, "init", "-b", "trunk", *options)
    except subprocess.CalledProcessError:
        pytest.skip(f"this git cannot make a repository with {options[0]}")
    write_files(root, {"src/a.txt": "old\n", "docs/b.txt": "b\n"})
    git(root, "add", "--all")
    git(root, "commit", "-m", "Start")
    git(root, *afterwards)
    return root


def test_it_counts_as_a_repository(cli, repository):
    head = git(repository, "rev-parse", "HEAD")
    digest = applied(repository, "edit", {"src/a.txt": "new\n"}).manifest_digest
    assert repository / ".git" in data_dir(repository).parents
    decision = cli(repository, "log", "--json").json["entries"][0]["decision"]
    assert (decision["branch"], decision["commit"]) == ("trunk", head)
    git(repository, "commit", "-am", "Edit")
    assert "The change is committed" in undo(cli, repository, digest)["warnings"][0]


def test_a_plan_can_be_tested_and_the_setup_examined(cli, repository):
    digest = sealed(repository, "edit", {"src/a.txt": "new\n"}).manifest_digest
    answer = cli(
        repository, "test", digest, "--command", "cat src/a.txt; git log -1 --format=%s", "--json"
    )
    assert answer.json["output"].split() == ["new", "Start"]
    assert "checks" in cli(repository, "doctor", "--json").json
