"""What a shell offers for a REF."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

import click
from click.shell_completion import CompletionItem

from axiom_tui.cli.launch import root_from
from axiom_tui.diff.visible import visible
from axiom_tui.model.digests import hex_of, short
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import shortened
from axiom_tui.review.state.inbox import Inbox, every_plan
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.refs import with_number_sign
from axiom_tui.review.state.work import all_work
from axiom_tui.store.store import Store

Source = Callable[[Store], Iterable[tuple[str, str]]]
"""Gives digests, each with its title."""
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_MOST_OFFERS = 50
_MOST_ENTRIES = 500
_LONGEST_TITLE = 60
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_NAME = re.compile(r"(?![0-9a-f]+$)[a-z0-9][a-z0-9-]*")
"""One that needs no quotes, and cannot be taken for a digest."""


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


def _names_and_numbers(store: Store, typed: str) -> Iterator[CompletionItem]:
    """Of the changes that stand. bash shows no titles, so the word itself has to tell."""
    uses = Counter(each.name for each in store.plan_index.summaries().values())
    for entry in store.operations.history(_MOST_ENTRIES, with_derived=False):
        if not (entry.digest and entry.state == "applied"):
            continue
        offer = _offer(entry.digest, entry.label, "")
        is_named = entry.title == entry.name and uses[entry.name] == 1
        if is_named and _NAME.fullmatch(entry.name):
            offer.value = entry.name
        elif str(entry.seq).startswith(typed):
            with suppress(AxiomError):  # the number begins a digest too
                offer.value = with_number_sign(store, str(entry.seq)).removeprefix("#")
        if offer.value.startswith(typed):
            yield offer


def past_changes(
    context: click.Context, parameter: click.Parameter, typed: str
) -> list[CompletionItem]:
    """By digest only if what was typed begins no name or number."""
    offers: list[CompletionItem] = []
    with suppress(AxiomError, OSError), _project_of(context) as project:
        project.store.database.read_even_if_full()
        offers = list(islice(_names_and_numbers(project.store, typed), _MOST_OFFERS))
    by_digest = _completing(_work) if offers else _completing(_work, _standing_writes)
    return [*by_digest(context, parameter, typed), *offers][:_MOST_OFFERS]


waiting_plans = _completing(_inbox)
closed_plans = _completing(_set_aside)
any_change = _completing(_inbox, _standing_writes)
