"""What a file has besides its bytes stays through an overwrite and its undo."""

import os
import struct

import pytest

from tests.support.cli import roll_back, undo
from tests.support.projects import applied, sealed, write_files

pytestmark = pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs Linux")

NO_ID = 0xFFFFFFFF
# As Linux stores it: the owner, user 1234, the group, the mask and others.
ACL = struct.pack(
    "<I" + "HHI" * 5,
    2,
    *(1, 6, NO_ID),
    *(2, 4, 1234),
    *(4, 4, NO_ID),
    *(16, 4, NO_ID),
    *(32, 0, NO_ID),
)


def attributes_of(file):
    status = file.stat()
    extended = {name: os.getxattr(file, name) for name in os.listxattr(file)}
    return status.st_uid, status.st_gid, status.st_mode, extended


@pytest.fixture(params=["owner", "acl", "extended attribute"])
def file(request, root):
    write_files(root, {"f.txt": "old\n"})
    try:
        if request.param == "owner":
            os.chown(root / "f.txt", 1234, 4321)
        elif request.param == "acl":
            os.setxattr(root / "f.txt", "system.posix_acl_access", ACL)
        else:
            os.setxattr(root / "f.txt", "user.origin", b"\xff here")
    except OSError as error:
        pytest.skip(f"this user or file system cannot set it: {error}")
    return root / "f.txt"


@pytest.mark.parametrize("new", ["new\n", None], ids=["overwrite", "delete"])
def test_they_stay_or_come_back(cli, root, file, new):
    before = attributes_of(file)
    digest = applied(root, "edit", {"f.txt": new}).manifest_digest
    assert new is None or attributes_of(file) == before
    assert roll_back(cli, root, digest).code == 0
    assert file.read_text() == "old\n"
    assert attributes_of(file) == before


def test_they_come_back_with_a_range(cli, root, file):
    before = attributes_of(file)
    first = applied(root, "edit", {"f.txt": "new\n"}).manifest_digest
    applied(root, "delete", {"f.txt": None})
    undo(cli, root, first, "--and-later")
    assert attributes_of(file) == before


def test_a_second_hard_link_follows_and_the_reviewer_is_told(cli, root):
    write_files(root, {"f.txt": "old\n"})
    os.link(root / "f.txt", root / "twin.txt")
    digest = sealed(root, "edit", {"f.txt": "new\n"}).manifest_digest
    assert "also changes its 1 other hard link" in cli(root, "show", digest).out
    assert cli(root, "apply", digest, "--confirm", digest).code == 0
    assert (root / "twin.txt").read_text() == "new\n"
    assert roll_back(cli, root, digest).code == 0
    assert (root / "twin.txt").read_text() == "old\n"
    assert (root / "twin.txt").samefile(root / "f.txt")


@pytest.mark.parametrize("names", ["ab", "aba", "abb", "abab"])
def test_writes_to_several_names_of_one_file_are_taken_back_together(cli, root, names):
    write_files(root, {"a": "old\n"})
    os.link(root / "a", root / "b")
    for number, name in enumerate(names):
        applied(root, f"edit-{number}", {name: f"{number}\n"})
    undo(cli, root, "#1", "--and-later")
    assert (root / "a").read_text() == "old\n"
    assert (root / "b").samefile(root / "a")


def test_the_reviewer_is_told_of_a_hard_link_that_an_undo_cannot_restore(cli, root):
    write_files(root, {"f.txt": "old\n"})
    os.link(root / "f.txt", root / "twin.txt")
    digest = sealed(root, "delete", {"f.txt": None}).manifest_digest
    assert "hard link" in cli(root, "show", digest).out
