from axiom_tui.diff.renames import pair_renames
from tests.support.diff_text import numbered

BODY = b"".join(numbered(10))


def test_the_same_content_is_a_rename():
    assert pair_renames({"a": BODY, "b": b"other"}, {"c": BODY}) == {"c": "a"}


def test_copies_pair_up_by_name():
    deleted = {"old/a": BODY, "old/b": BODY}
    assert pair_renames(deleted, {"x/b": BODY, "y/a": BODY}) == {"x/b": "old/b", "y/a": "old/a"}


def test_a_deleted_file_goes_to_its_closest_match_only():
    created = {"far": BODY + b"x\ny\nz\n", "near": BODY + b"x\n"}
    assert pair_renames({"a": BODY}, created) == {"near": "a"}


def test_less_than_half_in_common_is_no_rename():
    assert pair_renames({"a": BODY}, {"b": b"".join(numbered(4))}) == {}


def test_empty_and_blank_files_are_no_renames():
    assert pair_renames({"a": b"", "b": b"\n\n"}, {"c": b"", "d": b"\n\n\n"}) == {}


def test_many_files_with_the_same_boilerplate_find_their_own():
    deleted = {f"old{number}": BODY + b"name %d\n" % number for number in range(30)}
    created = {f"new{number}": deleted[f"old{number}"] + b"more\n" for number in range(30)}
    assert pair_renames(deleted, created) == {f"new{n}": f"old{n}" for n in range(30)}
