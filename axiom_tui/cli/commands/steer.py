"""`axiom-tui steer`."""

import time
import uuid
from contextlib import ExitStack

import click

from axiom_tui.agents.notes.channel import Channel, Recipient
from axiom_tui.agents.notes.local import LocalChannel
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.launch import ax_code_channel
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import Seconds, ax_code_option, outer_option
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import Note

_NOBODY = Recipient("", "the agent", "")


@project_command("steer")
@click.option("-m", "--message", help="The note.")
@click.option("--id", "client_id", metavar="ID", help="The same id with the same text is one note.")
@click.option("--agent", metavar="NAME", help="Whose latest session gets it, if several work.")
@click.option("--run", metavar="ID", help="The session that gets it. See --list.")
@click.option(
    "--wait", metavar="SECONDS", type=Seconds(0, 86400), default=0, help="Wait for its delivery."
)
@click.option("--queue", is_flag=True, help="Queue it as a follow-up, to send from the app.")
@click.option("--list", "listing", is_flag=True, help="List the running agents and their notes.")
@ax_code_option
def steer_command(
    call: CommandContext,
    message: str | None,
    client_id: str | None,
    agent: str | None,
    run: str | None,
    wait: float,
    queue: bool,
    listing: bool,
    ax_code: str | None,
) -> int:
    """Send a note to the running agent, without deciding anything."""
    if (message is None) != listing or (queue and client_id):
        raise AxiomError(
            Code.USAGE, "Pass either --list, or -m TEXT with --id or --queue or neither."
        )
    if not listing:
        call.require_reviewer()
    url = ax_code or outer_option("ax_code")
    with ExitStack() as stack:
        channel: Channel = LocalChannel(call.store)
        if url:
            channel = stack.enter_context(ax_code_channel(url, call.project.root))
        if message is None:
            _list(call, channel)
            return 0
        recipient = _chosen(channel, agent, run)
        if recipient is _NOBODY and (queue or url):
            raise AxiomError(Code.NOT_FOUND, "No such agent is running. See `steer --list`.")
        if queue:
            note = channel.queue(recipient, message)
        else:
            note = channel.send(recipient, message, client_id or uuid.uuid4().hex)
        note = _followed(channel, recipient, note, wait)
    call.answer(note.to_wire() | {"run": recipient.key or None})
    addressee = f"the note to {recipient.agent} ({recipient.detail})"
    advice = " See `axiom-tui steer --list`." if recipient is _NOBODY else ""
    call.say(f"{note.status.capitalize()}: {note.why or addressee}.{advice}")
    return REFUSED if note.status in ("rejected", "cancelled") else 0


def _chosen(channel: Channel, agent: str | None, run: str | None) -> Recipient:
    candidates = [
        each
        for each in channel.recipients()
        if run in (None, each.key) and (agent or "").casefold() in each.agent.casefold()
    ]
    candidates = [
        each for each in candidates if not (each.has_ended or each.is_duplicate)
    ] or candidates
    # One agent has two names when it uses the hook and the server: `claude` and `claude-code`.
    agents = sorted({each.agent.casefold().partition("-")[0] for each in candidates})
    if len(agents) > 1:
        raise AxiomError(Code.USAGE, f"{', '.join(agents)} are running. Choose one with --agent.")
    return candidates[0] if candidates else _NOBODY


def _followed(channel: Channel, recipient: Recipient, note: Note, seconds: float) -> Note:
    deadline = time.monotonic() + seconds
    while note.status == "accepted" and time.monotonic() < deadline:
        time.sleep(channel.poll_seconds)
        note = next((each for each in channel.notes(recipient) if each.id == note.id), note)
    return note


def _list(call: CommandContext, channel: Channel) -> None:
    runs = {each: channel.notes(each) for each in channel.recipients()}
    documents = [
        {"run": each.key, "agent": each.agent, "notes": [note.to_wire() for note in notes]}
        for each, notes in runs.items()
    ]
    call.answer({"runs": documents})
    for recipient, notes in runs.items():
        call.say(f"{recipient.key}  {recipient.agent} ({recipient.detail})", "bold")
        for note in notes:
            call.say(f"  {note.status:<9} {note.text}" + (f" ({note.why})" if note.reason else ""))
    if not runs:
        call.say("No agent is running.")
