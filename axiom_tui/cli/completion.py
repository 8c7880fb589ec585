"""What a shell offers for a REF."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import click
from click.shell_completion import CompletionItem

from axiom_tui.cli.launch import root_from
from axiom_tui.diff.visible import visible
from axiom_tui.model.digests import hex_of, short
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import shortened
from axiom_tui.review.state.inbox import Inbox, every_plan
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.work import all_work
from axiom_tui.store.store import Store

Source = Callable[[Store], Iterable[tuple[str, str]]]
"""Gives digests, each with its title."""
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_MOST_OFFERS = 50
_MOST_ENTRIES = 500
_LONGEST_TITLE = 60
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


def _completing(*sources: Source) -> Completer:
    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        start, titles = hex_of(typed.lower()), dict[str, str]()
        with suppress(AxiomError, OSError), _project_of(context) as project:
            project.store.database.read_even_if_full()
            for digest, title in (each for source in sources for each in source(project.store)):
                if _DIGEST.fullmatch(digest) and hex_of(digest).startswith(start):
                    titles.setdefault(digest, title)
        return [_offer(*each, start) for each in list(titles.items())[:_MOST_OFFERS]]

    return complete


def _project_of(context: click.Context) -> Project:
    outer = context.find_root().params.get("roots") or [None]
    return Project(root_from(context.params.get("root") or outer[0]), read_only=True)


def _offer(digest: str, title: str, start: str) -> CompletionItem:
    """click's scripts split the answer at line ends and tabs, and that for fish at commas too."""
    words = visible(shortened(title, _LONGEST_TITLE)).replace(",", "")
    value = short(digest) if len(start) <= len(short(digest)) else hex_of(digest)
    return CompletionItem(value, help=words)


def _inbox(store: Store) -> Iterator[tuple[str, str]]:
    return ((plan.digest, plan.title) for plan in Inbox(store).scan())


def _set_aside(store: Store) -> Iterator[tuple[str, str]]:
    for plan in every_plan(store):
        if plan.state in ("rejected", "dismissed", "superseded"):
            yield plan.digest, plan.title


def _work(store: Store) -> Iterator[tuple[str, str]]:
    return ((work.digest, work.title) for work in all_work(store))


def _standing_writes(store: Store) -> Iterator[tuple[str, str]]:
    for entry in store.operations.history(_MOST_ENTRIES, with_derived=False):
        if entry.digest and entry.state == "applied":
            yield entry.digest, entry.label


waiting_plans = _completing(_inbox)
closed_plans = _completing(_set_aside)
past_changes = _completing(_work, _standing_writes)
any_change = _completing(_inbox, _standing_writes)
