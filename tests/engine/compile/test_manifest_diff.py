from axiom_tui.engine.compile.manifest_diff import diff_manifests
from axiom_tui.model.digests import digest_of
from tests.support.projects import sealed


def test_only_content_counts(root):
    old = sealed(root, "old", {"gone": "1", "edit": "1", "drop": "1", "mode": "1"})
    files = {"new": None, "edit": "2", "drop": None, "mode": "1"}
    new = sealed(root, "new", files, executable=["mode"])
    assert diff_manifests(old.manifest, new.manifest).to_wire() == {
        "added": ["new"],
        "removed": ["gone"],
        "changed": [
            {"path": "drop", "from": digest_of(b"1"), "to": None},
            {"path": "edit", "from": digest_of(b"1"), "to": digest_of(b"2")},
        ],
    }
