"""The trailers with which a review travels in a commit's message."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from axiom_tui.model.decision import THROUGH, Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import storable

# None ends in "-by": forges take such a trailer for an author or a sign-off of their own.
APPROVAL = "Axiom-Approval"
FINGERPRINT = "Axiom-Fingerprint"
EXEMPT = "Axiom-Exempt"

_VIA = {word: via for via, word in THROUGH.items()}

_NAMES = f"{APPROVAL}|{FINGERPRINT}|{EXEMPT}"
_OURS = re.compile(rf"^({_NAMES})[ \t]*:(.*)$", re.MULTILINE | re.IGNORECASE | re.ASCII)
# Our own names, and the lines at which git or `git am` stops reading a message.
_MISLEADING = re.compile(
    rf"^(?=[^\S\n]*(?:{_NAMES})[^\S\n]*:|---(?:\s|$)|\S+ -+ >8 -+|(?-i:diff -|Index: ))",
    re.MULTILINE | re.IGNORECASE,
)
_ENDS_IN_TRAILERS = re.compile(r"\n\n(?:[A-Za-z0-9-]+: .*\n)+\Z")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class Record(NamedTuple):
    approvers: tuple[Actor, ...]
    fingerprint: str


def with_trailers(message: str, approvers: Iterable[Actor], fingerprint: str) -> str:
    """A line of the message that could pass for a trailer of ours, or hide one, is quoted."""
    approvals = dict.fromkeys(map(_approval_line, approvers))
    if not approvals:
        raise ValueError("A record needs an approver.")
    text = re.sub(r"\r\n?", "\n", storable(message).replace("\0", ""))
    if not text.strip():
        raise AxiomError(Code.INVALID_INPUT, "The commit message is empty. Write one.")
    text = _MISLEADING.sub("> ", text.strip()) + "\n"
    # Forges read only the last paragraph, so a Co-authored-by has to stay in it.
    gap = "" if _ENDS_IN_TRAILERS.search(text) else "\n"
    return "".join([text, gap, *approvals, f"{FINGERPRINT}: {fingerprint}\n"])


def _approval_line(actor: Actor) -> str:
    name = _CONTROLS.sub(" ", storable(actor.name))
    return f"{APPROVAL}: {THROUGH[actor.via]} {name.strip()}".rstrip() + "\n"


def records_in(message: str) -> list[Record]:
    """From every paragraph, since a squash or a hook puts text after them."""
    records = []
    approvers: list[Actor] = []
    for name, value in _trailers(message):
        if name == APPROVAL:
            through, _, who = value.partition(" ")
            # What we do not know must not count as a person.
            approvers.append(Actor(who, _VIA.get(through, "script")))
        elif name == FINGERPRINT and approvers:
            records.append(Record(tuple(approvers), value))
            approvers = []
    if records and approvers:  # moving an approval below the fingerprint must not hide it
        records[-1] = records[-1]._replace(approvers=(*records[-1].approvers, *approvers))
    return records


def exemption_in(message: str) -> str | None:
    """The reason that its author gave, if the message asks to be exempt."""
    return next((value for name, value in _trailers(message) if name == EXEMPT), None)


def _trailers(message: str) -> list[tuple[str, str]]:
    return [(name.title(), value.strip()) for name, value in _OURS.findall(message)]
