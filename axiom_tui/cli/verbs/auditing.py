"""`status` and `verify`."""

from axiom_tui.cli.entry import REFUSED
from axiom_tui.cli.verb import Call, verb
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count, some
from axiom_tui.review.health import Status, status_of, verify
from axiom_tui.review.telling import local_time, who_decided
from axiom_tui.store.chain import ChainView


@verb("status")
def status_verb(call: Call) -> int:
    """Print what waits, who holds the lock, and any interruption."""
    status, freeze = status_of(call.store), call.store.decisions.freeze()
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
            "freeze": freeze and freeze.to_wire(),
        }
    )
    pending, stale = len(status.plans("pending")), len(status.plans("stale"))
    call.say(f"Root:    {call.workspace.root}")
    call.say(f"Waiting: {pending} pending, {stale} stale")
    call.say(f"Lock:    {_lock_words(status)}")
    for intent in status.intents:
        call.say(f"Claimed: {some(intent.paths)}, by process {intent.to_wire()['pid']}")
    call.say(f"Chain:   {_chain_words(status.chain)}")
    if freeze:
        call.say(f"{who_decided(freeze)} Reason: {freeze.reason}", "red")
    for plan in status.plans("interrupted"):
        call.say(f"{plan.name} was interrupted. Run `axiom-tui recover`.", "red")
    for plan in status.plans("diverged"):
        call.say(f"{plan.name} diverged. See `axiom-tui show {short(plan.digest)}`.", "red")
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
    for path, message, _ in verification.damage:
        call.say(f"{path}: {message}", "red")
    if entry := verification.first_bad:
        name = entry.label or entry.event
        call.say(f"The first bad entry is {name}, of {local_time(entry.at)}.", "red")
    counts = ", ".join(f"{what} {number:,}" for what, number in verification.counts.items())
    call.say(f"Chain {_chain_words(verification.chain)}. Checked: {counts}.")
    problems = len(verification.damage)
    call.say(f"{count(problems, 'problem')}." if problems else "Everything is whole.")
    return REFUSED if problems else 0
