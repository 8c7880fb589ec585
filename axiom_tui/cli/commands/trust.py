"""`axiom-tui trust`."""

from collections.abc import Iterator
from typing import BinaryIO

import click

from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.cli.output import answer_as_axiom
from axiom_tui.engine.signing.keys import key_label, real_keyid
from axiom_tui.engine.signing.trust import add_key, public_entry, remove_key, set_root_id
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import parse_json
from axiom_tui.model.limits import MAX_SAFE_INTEGER
from axiom_tui.model.trust import TrustStore
from axiom_tui.review.gate.transaction import transaction
from axiom_tui.review.state.refs import read_document
from axiom_tui.store import layout
from axiom_tui.store.trust.counter import last_counter, set_counter
from axiom_tui.store.trust.files import EMPTY, load_trust_store


@click.group("trust", no_args_is_help=False)
def trust_command() -> None:
    """Choose whose signatures count in this project."""


@project_command("add")
@click.argument("file", type=click.File("rb", lazy=True))
def _add(call: CommandContext, file: BinaryIO) -> int:
    """Trust a key. FILE holds what `keygen` printed, and `-` is standard input."""
    call.require_reviewer()
    what = "standard input" if file.name == "-" else file.name
    document = parse_json(read_document(file, what), Code.INVALID_PROFILE, what)
    entry = public_entry(document, what)
    trust = add_key(call.store, entry)
    sentence = f"Added {key_label(entry.keyid, entry.name)} to {layout.TRUST_KEYS}."
    answer_as_axiom({"added": entry.keyid, "keys": len(trust.keys)}, [sentence], call.as_json)
    return 0


@project_command("remove")
@click.argument("keyid")
def _remove(call: CommandContext, keyid: str) -> int:
    """Stop trusting a key. KEYID is its id, or at least 8 characters of it."""
    call.require_reviewer()
    keyid, trust = remove_key(call.store, keyid)
    sentence = f"Removed {key_label(keyid, None)}. What it signed no longer counts."
    answer_as_axiom({"removed": keyid, "keys": len(trust.keys)}, [sentence], call.as_json)
    return 0


@project_command("list")
def _list(call: CommandContext) -> int:
    """List the trusted keys."""
    trust = load_trust_store(call.store.tree) or EMPTY
    answer_as_axiom(trust.to_wire(), _described(trust), call.as_json)
    return 0


@project_command("root-id")
@click.argument("root_id", metavar="[ID]", required=False)
@click.option("--clear", is_flag=True, help="Accept signatures for any project again.")
def _root_id(call: CommandContext, root_id: str | None, clear: bool) -> int:
    """Print or set the id that a signature must name to count here."""
    if root_id is None and not clear:
        trust = load_trust_store(call.store.tree) or EMPTY
        answer_as_axiom({"rootId": trust.root_id}, [_binding(trust)], call.as_json)
        return 0
    call.require_reviewer()
    if root_id is not None and clear:
        raise click.UsageError("Give an ID or --clear, not both.")
    trust = set_root_id(call.store, root_id)
    document = {"rootId": trust.root_id, "keys": len(trust.keys)}
    answer_as_axiom(document, [_binding(trust)], call.as_json)
    return 0


@project_command("counter")
@click.option(
    "--set",
    "number",
    metavar="N",
    type=click.IntRange(0, MAX_SAFE_INTEGER),
    help="Let only plans with a counter above N land.",
)
@click.option("--reset", is_flag=True, help="Forget it, so that old plans can land again.")
def _counter(call: CommandContext, number: int | None, reset: bool) -> int:
    """Print the last counter that landed under `antiRollback`, or change it.

    A change takes a person at a terminal.
    """
    if reset or number is not None:
        call.require_reviewer()
        if reset and number is not None:
            raise click.UsageError("Give --set or --reset, not both.")
        if not call.actor.is_person:
            message = "Only a person at a terminal can change the counter. Ask your user."
            raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
        with write_context(call, "") as context, transaction(call.store, context, "trust"):
            set_counter(call.store, number)
    last = last_counter(call.store)
    sentence = "No counter is on record." if last is None else f"The last counter is {last}."
    answer_as_axiom({"lastCounter": last}, [sentence], call.as_json)
    return 0


def _described(trust: TrustStore) -> Iterator[str]:
    for key in trust.keys:
        keyid = real_keyid(key)
        notes = [key.name] if key.name else []
        notes += [] if key.not_before is None else [f"(from the counter {key.not_before} on)"]
        if keyid != key.keyid:
            notes.append("(stored under a wrong id)" if keyid else "(not a usable key)")
        yield "  ".join([(keyid or key.keyid)[:12], *notes])
    if not trust.keys:
        yield "No key is trusted. `axiom-tui trust add FILE` adds one."
    if trust.root_id:
        yield _binding(trust)
    if trust.min_counter is not None:
        yield f"The lowest counter is {trust.min_counter}."


def _binding(trust: TrustStore) -> str:
    if trust.root_id is None:
        return "There is no root id, so a signature for any project counts."
    return f"Only signatures for {trust.root_id} count."


for _command in (_add, _remove, _list, _root_id, _counter):
    trust_command.add_command(_command)
