"""The monitor finds every change by itself. No test calls `refresh`."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import watchfiles

from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.project import Project
from axiom_tui.review.watch import monitor as monitor_module
from axiom_tui.review.watch.monitor import Monitor
from tests.support.axiom_server import (
    BUSY,
    axiom_applies,
    axiom_stores,
    bundle_file,
    compiled,
    journal_file,
    wait_until,
)
from tests.support.decisions import rejecting
from tests.support.projects import recorded_plans, sealed, write_files


class Watch:
    """What a monitor has published."""

    def __init__(self, store):
        self.store = store
        self.published = []
        self.monitor = Monitor(store, self.published.append)

    @property
    def states(self):
        plans = self.published[-1].plans if self.published else []
        return {plan.name: plan.state for plan in plans}

    @property
    def events(self):
        return [(entry.event, entry.name) for entry in self.published[-1].history or []]

    def until(self, states):
        wait_until(lambda: self.states == states and self.monitor.idle)
        assert self.published[-1].error is None


@pytest.fixture
def watch(monkeypatch):
    monkeypatch.setattr(monitor_module, "POLL_SECONDS", 0.02)
    with ExitStack() as stack:

        def start(root):
            started = Watch(stack.enter_context(Project(root)).store)
            stack.callback(started.monitor.stop)
            started.monitor.start()
            wait_until(lambda: started.monitor.idle)
            return started

        yield start


def test_a_new_bundle_shows_and_its_base_is_kept_for_when_it_goes_stale(root, watch):
    write_files(root, {"src/a": "base"})
    watched = watch(root)

    bundle = axiom_stores(root, compiled(root, "edit", {"src/a": "planned"}))
    watched.until({"edit": "pending"})
    wait_until(lambda: bundle.manifest.base["src/a"] in watched.store.copies.hashes())
    write_files(root, {"src/a": "by hand"})
    watched.until({"edit": "stale"})

    change = preview_of(watched.store, watched.published[-1].plans[0]).files[0]
    assert change.contents() == (b"base", b"planned")
    write_files(root, {"src/a": "base"})
    watched.until({"edit": "pending"})


def test_a_decision_by_another_process_shows(root, watch):
    digest = sealed(root, "add", {"a": "1"}).manifest_digest
    watched = watch(root)
    watched.until({"add": "pending"})

    command = [sys.executable, "-m", "axiom_tui", "reject", digest, "-m", "No.", "--root", root]
    subprocess.run(command, check=True, capture_output=True)

    watched.until({})
    wait_until(lambda: watched.events == [("rejected", "add")])


def test_axiom_sealing_a_rejected_digest_again_and_applying_it_shows(root, store, watch):
    bundle = sealed(root, "add", {"a": "1"})
    rejecting(store, bundle)
    watched = watch(root)

    axiom_stores(root, bundle)
    watched.until({"add": "pending"})
    axiom_applies(root, bundle, {"a": "1"})

    watched.until({})
    wait_until(lambda: watched.events == [("applied", "add"), ("rejected", "add")])
    assert watched.published[-1].history[0].overrides


def test_the_store_can_be_absent_then_made_then_deleted_then_made(root, watch):
    watched = watch(root)
    assert list(root.iterdir()) == []

    sealed(root, "first", {"a": "1"})
    watched.until({"first": "pending"})
    (root / ".axiom").rename(root.parent / "bin")
    watched.until({})
    assert list(root.iterdir()) == []

    sealed(root, "second", {"a": "2"})
    watched.until({"second": "pending"})


def test_the_monitor_does_not_refill_a_store_that_is_being_deleted(busy, watch, monkeypatch):
    monkeypatch.setattr(monitor_module, "_DELETING_SECONDS", 60)
    watched = watch(busy)
    wait_until(lambda: watched.monitor.idle)
    pauses = []

    def pause(seconds):
        pauses.append(seconds)
        time.sleep(seconds)

    clock = SimpleNamespace(sleep=pause, monotonic=time.monotonic, thread_time=time.thread_time)
    monkeypatch.setattr(monitor_module, "time", clock)

    def delete_between_two_updates():
        del watched.monitor._wait_for_deletion
        (busy / ".axiom/review").rename(busy.parent / "bin")
        watched.monitor._wait_for_deletion()

    watched.monitor._wait_for_deletion = delete_between_two_updates
    wait_until(lambda: len(pauses) > 2)
    assert not (busy / ".axiom/review").exists()
    shutil.rmtree(busy / ".axiom")

    watched.until({})
    assert not (busy / ".axiom").exists()


def test_a_half_written_bundle_shows_once_it_is_whole(root, watch):
    other = sealed(root, "other", {"b": "1"})
    bundle = compiled(root, "slow", {"a": "1"})
    file, data = bundle_file(root, bundle.manifest_digest), bundle.to_json()
    file.write_bytes(data[:50])
    with Project(root) as project:
        first = Monitor(project.store, print).first_scan()
    assert other.manifest_digest in [plan.digest for plan in first.plans]
    watched = watch(root)

    file.write_bytes(data)

    watched.until({"other": "pending", "slow": "pending"})


def test_a_bundle_that_stays_half_written_shows_as_invalid(root, watch):
    sealed(root, "other", {"b": "1"})
    watched = watch(root)

    bundle_file(root, "sha256:" + "a" * 64).write_text('{"manifest":')

    watched.until({"other": "pending", "a" * 12: "invalid"})


def test_a_corrupt_journal_of_an_old_plan_shows_beside_the_rest(busy, watch):
    journal_file(busy, BUSY["raise-tax"]).write_text("{")

    watched = watch(busy)

    assert watched.states["raise-tax"] == "invalid"
    assert len(watched.states) == 7
    assert len(watched.events) == 6


def test_a_changed_profile_is_published(root, watch):
    sealed(root, "add", {"a": "1"})
    watched = watch(root)
    policy = watched.published[-1].policy

    write_files(root, {".axiom/profiles/team.json": "{}"})

    assert wait_until(lambda: watched.published[-1].policy != policy)


def test_a_folder_that_sends_no_events_is_polled(root, watch, monkeypatch):
    def silence(*folders, stop_event, **options):
        stop_event.wait()
        return []

    monkeypatch.setattr(watchfiles, "watch", silence)
    watched = watch(root)

    sealed(root, "add", {"a": "1"})
    watched.until({"add": "pending"})
    write_files(root, {"a": "by hand"})
    watched.until({"add": "stale"})


def test_file_events_wake_the_monitor_between_polls(root, watch, monkeypatch):
    monkeypatch.setattr(monitor_module, "POLL_SECONDS", 3600)
    sealed(root, "add", {"a": "1"})
    watched = watch(root)

    def edit_is_seen():
        write_files(root, {"a": "by hand"})  # again and again, as the watch takes a moment to start
        return watched.states == {"add": "stale"}

    assert wait_until(edit_is_seen)


def test_a_bundle_that_an_event_names_is_admitted_without_a_scan(busy):
    with Project(busy) as project:
        inbox = Inbox(project.store)
        before = inbox.scan()
        named = sealed(busy, "named", {"named.txt": "1"}).manifest_digest
        sealed(busy, "unnamed", {"unnamed.txt": "1"})

        plans = inbox.admit({named, recorded_plans("busy")["raise-tax"]["manifestDigest"]})

    assert {plan.name for plan in plans} == {"named", *(plan.name for plan in before)}


def test_an_idle_monitor_only_polls(busy, watch, monkeypatch):
    monkeypatch.setattr(monitor_module, "_SETTLING_SECONDS", 0.1)
    watched = watch(busy)
    polls = count_calls(monkeypatch, watched.monitor, "_show_arrivals")
    updates = count_calls(monkeypatch, watched.monitor, "_update")

    def polls_since_the_last_update():
        return [moment for moment in polls if moment > max(updates, default=0)]

    wait_until(lambda: len(polls_since_the_last_update()) > 10)
    published = len(watched.published)
    wakings = count_calls(monkeypatch, watched.monitor._wake, "set")
    wait_until(lambda: len(polls_since_the_last_update()) > 20)

    assert wakings == []
    assert len(watched.published) == published


def count_calls(monkeypatch, owner, name):
    """The times at which the method is called from now on."""
    method, calls = getattr(owner, name), []

    def counted():
        calls.append(time.monotonic())
        return method()

    monkeypatch.setattr(owner, name, counted)
    return calls


def test_plans_whose_files_have_the_same_time_keep_their_order(root):
    names = [f"plan-{number}" for number in range(6)]
    for name in names:
        sealed(root, name, {f"{name}.txt": "new\n"})
    for path in (root / ".axiom/manifests").iterdir():
        os.utime(path, (1_700_000_000, 1_700_000_000))

    with Project(root) as project:
        plans = Inbox(project.store).scan()

    assert [plan.name for plan in reversed(plans)] == names
