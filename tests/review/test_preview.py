"""What a reviewer is shown, and that an approval is bound to it."""

import pytest

from axiom_tui.model.errors import Code
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.state.lifecycle import notice
from tests.support.axiom_server import axiom_stores, compiled
from tests.support.decisions import approving, plan
from tests.support.projects import sealed, write_files


def shown(store, bundle):
    files = preview_of(store, plan(store, bundle)).files
    return [(file.role, *file.contents()) for file in files]


@pytest.mark.parametrize("by_axiom", [False, True])
def test_a_stale_plan_shows_its_change_against_the_base_and_the_drift_apart(root, store, by_axiom):
    write_files(root, {"a": "base"})
    if by_axiom:
        bundle = axiom_stores(root, compiled(root, "edit", {"a": "planned"}))
        notice(store, plan(store, bundle))
    else:
        bundle = sealed(root, "edit", {"a": "planned"})

    write_files(root, {"a": "by hand"})

    assert plan(store, bundle).state == "stale"
    assert shown(store, bundle) == [("change", b"base", b"planned"), ("drift", b"base", b"by hand")]


def test_without_its_base_a_stale_plan_says_what_it_is_compared_with(root, store):
    write_files(root, {"a": "base"})
    bundle = axiom_stores(root, compiled(root, "edit", {"a": "planned"}))
    write_files(root, {"a": "by hand"})
    notice(store, plan(store, bundle))

    assert shown(store, bundle) == [("change", b"by hand", b"planned")]
    assert "against today's file" in preview_of(store, plan(store, bundle)).files[0].notes[0]


def test_a_deleted_target_and_one_made_meanwhile_show_as_drift(root, store):
    write_files(root, {"a": "base"})
    bundle = sealed(root, "edit", {"a": "planned", "b": "new"})
    (root / "a").rename(root / "b")

    assert shown(store, bundle)[2:] == [("drift", b"base", None), ("drift", None, b"base")]


def test_an_intent_is_shown_only_if_its_plan_compiles_to_the_digest(root, store):
    bundle = sealed(root, "add", {"a": "1"}, intent="The truth.")
    digest = bundle.manifest_digest
    assert preview_of(store, plan(store, bundle)).intent == "The truth."

    store.plan_index.add_plan(digest, store.plan_index.plan(digest) | {"intent": "A lie."})

    assert preview_of(store, plan(store, bundle)).intent is None


@pytest.mark.parametrize("pre_image", [True, False])
def test_an_approval_is_bound_to_the_tree_in_the_dialog(root, project, store, pre_image):
    write_files(root, {"a": "base"})
    bundle = axiom_stores(root, compiled(root, "edit", {"a": "planned"}, pre_image))
    seen = plan(store, bundle)
    (root / "a").chmod(0o600)

    assert approving(project, bundle, seen.tree).error.code == Code.PREIMAGE_CHANGED
    assert approving(project, bundle, plan(store, bundle).tree).status == "applied"


def test_a_plan_onto_a_symbolic_link_says_why_it_cannot_be_approved(root, project, store):
    bundle = sealed(root, "add", {"a": "1"})
    (root / "a").symlink_to("elsewhere")

    assert assess(project, plan(store, bundle)).blocker.code == Code.TARGET_TYPE


def test_signals_are_about_what_is_added_and_name_the_first_line(root, store):
    write_files(root, {"a": "k\u200bept\n", "b": "g\u200bone\n"})
    files = {"a": "k\u200bept\nplain\nn\u200bew\nn\u200bext\n", "b": "clean\n", "run": "true\n"}
    bundle = sealed(root, "edit", files, intent="Two\r\nplain lines.", executable=["run"])

    signals = signals_of(preview_of(store, plan(store, bundle)))

    assert [(signal.kind, signal.path, signal.line) for signal in signals] == [
        ("hidden-character", "a", 3),
        ("new-executable", "run", None),
    ]
