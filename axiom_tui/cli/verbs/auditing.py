"""`log`, `status` and `verify`."""

import click

from axiom_tui.cli import printing
from axiom_tui.cli.entry import REFUSED
from axiom_tui.cli.verb import Call, verb
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count, some
from axiom_tui.review.health import Status, status_of, verify
from axiom_tui.review.history import Entry, whole_history
from axiom_tui.review.telling import local_time, warning_of
from axiom_tui.store.chain import ChainView


@verb("log")
@click.option("-n", "--limit", type=click.IntRange(min=1), help="Only the latest entries.")
def log_verb(call: Call, limit: int | None) -> int:
    """Print the history, newest first."""
    entries = whole_history(call.store)[:limit]
    chain = call.store.chain.read()
    call.answer({"entries": [entry.to_wire() for entry in entries], "chain": chain.to_wire()})
    for entry in entries:
        call.say(_log_line(entry))
        for line in printing.quoted(entry.intent.strip()) if entry.intent else ():
            call.write(f"      {line}")
        if warning := warning_of(entry):
            call.say(f"      {warning}", "red")
    if not entries:
        call.say("Nothing has been applied or decided yet.")
    return 0


def _log_line(entry: Entry) -> str:
    number = f"#{entry.seq}" if entry.seq else ""
    if entry.digest is None:
        return f"{number:>5} corrupt"
    what = f"{entry.event:<11} {short(entry.digest)} {entry.name}"
    line = f"{number:>5} {local_time(entry.at)} {what}"
    if decision := entry.decision:
        return f"{line}  by {decision.actor}" + (f": {decision.reason}" if decision.reason else "")
    return line


@verb("status")
def status_verb(call: Call) -> int:
    """Print what waits, who holds the lock, and any interruption."""
    status = status_of(call.store)
    call.answer(
        {
            "root": str(call.workspace.root),
            "waiting": len(status.plans("pending", "stale")),
            "interrupted": [plan.digest for plan in status.plans("interrupted")],
            "invalid": [plan.digest for plan in status.plans("invalid")],
            "lock": status.lock and status.lock.to_wire(),
            "queue": [ticket.to_wire() for ticket in status.queue],
            "intents": [each.to_wire() | {"paths": each.paths} for each in status.intents],
            "chain": status.chain.to_wire(),
        }
    )
    pending, stale = len(status.plans("pending")), len(status.plans("stale"))
    call.say(f"Root:    {call.workspace.root}")
    call.say(f"Waiting: {pending} pending, {stale} stale")
    call.say(f"Lock:    {_lock_words(status)}")
    for intent in status.intents:
        call.say(f"Claimed: {some(intent.paths)}, by process {intent.to_wire()['pid']}")
    call.say(f"Chain:   {_chain_words(status.chain)}")
    for plan in status.plans("interrupted"):
        call.say(f"{plan.name} was interrupted. Run `axiom-tui recover`.", "red")
    for plan in status.plans("invalid"):
        call.say(f"{plan.name} is invalid. {plan.invalidity()}", "red")
    return 0


def _lock_words(status: Status) -> str:
    if status.lock is None:
        return "free"
    holder = status.lock.to_wire()
    words = f"held by process {holder['pid']} on {holder['host']} since {holder['since']}"
    return words + (f", {len(status.queue)} queued" if status.queue else "")


def _chain_words(chain: ChainView) -> str:
    return f"broken: {chain.fault}" if chain.fault else f"ok, {count(len(chain.entries), 'line')}"


@verb("verify")
def verify_verb(call: Call) -> int:
    """Check both chains and every bundle, journal and copy."""
    verification = verify(call.store)
    call.answer(verification.to_wire())
    for path, message in verification.damage:
        call.say(f"{path}: {message}", "red")
    counts = ", ".join(f"{what} {number:,}" for what, number in verification.counts.items())
    call.say(f"Chain {_chain_words(verification.chain)}. Checked: {counts}.")
    problems = len(verification.damage)
    call.say(f"{count(problems, 'problem')}." if problems else "Everything is whole.")
    return REFUSED if problems else 0
