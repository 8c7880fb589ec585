"""What one scan found of one author's, and the operation that it becomes."""

import json
import secrets
from dataclasses import dataclass, field
from functools import partial

from axiom_tui.engine.compile.draft import plan_name
from axiom_tui.engine.write import log
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Change, digest_of_changes
from axiom_tui.model.decision import Actor
from axiom_tui.model.operation import Folders, Operation
from axiom_tui.model.paths import parents_of
from axiom_tui.model.turn import Omission, Origin, ReviewState, Visibility
from axiom_tui.model.wording import describe_edit
from axiom_tui.review.privacy.redaction import REDACTED
from axiom_tui.review.record.authors import Author
from axiom_tui.store.scan_table import ScanTable
from axiom_tui.store.store import Store


@dataclass
class Found:
    author: Author
    changes: list[Change] = field(default_factory=list)
    visibility: dict[str, Visibility] = field(default_factory=dict)
    omissions: list[Omission] = field(default_factory=list)

    def folders(self, table: ScanTable, gone: dict[str, int]) -> Folders:
        created = {
            each for path, before, _ in self.changes if not before for each in parents_of(path)
        }
        deleted = {
            each for path, _, after in self.changes if not after for each in parents_of(path)
        }
        made = [
            folder for folder in sorted(created) if (row := table.folder(folder)) and row.is_new
        ]
        return Folders(made, {folder: gone[folder] for folder in deleted & gone.keys()})

    def command(self) -> str:
        """One that writes a masked file may spell out its values, so only its program is kept."""
        masked = (each for each in self.changes if self.visibility.get(each.path) == "masked")
        program, *arguments = self.author.command.split(maxsplit=1) or [""]
        if arguments and any(each.after for each in masked):
            return REDACTED if "=" in program else f"{program} {REDACTED}"
        return self.author.command

    def review_state(self) -> ReviewState | None:
        if self.author.source == "git" or not self.author.is_in_turn:
            return None
        is_visible = any(self.visibility.get(each.path) != "ignored" for each in self.changes)
        if self.author.held_call and is_visible:
            return "held"
        return "unreviewed" if is_visible or self.omissions else "ignored"


def add_to_log(store: Store, found: Found, folders: Folders) -> Operation:
    """It never passed the gate, so it is in our log alone and AXIOM's chain does not claim it."""
    author, changes = found.author, sorted(found.changes, key=lambda each: each.path)
    turn, state = author.turn, found.review_state()
    origin = Origin(
        turn.session if author.is_in_turn else None,
        turn.id if author.is_in_turn else None,
        author.source,
        found.command(),
        author.held_call,
        state,
        despite_freeze=state != "ignored" and author.is_in_turn and bool(store.decisions.freeze()),
    )
    name, intent = describe_edit({path: (bool(old), bool(new)) for path, old, new in changes})
    heading = {"name": plan_name(name), "intent": intent}
    # The same command can make the same change again, and that is another write.
    digest = digest_of_changes(changes, heading | {"nonce": secrets.token_hex(16)})
    change_set = ChangeSet(digest, changes, partial(find_content, store, None), sealed_plan=heading)
    context = WriteContext(Actor(turn.agent, "auto"))
    with context.deciding(store, "record", digest, changes) as decision:
        operation = log.add(store, change_set, decision, folders, {}, origin=origin)
        store.changes.set_visibility(operation.id, found.visibility)
        log.finish(store, operation)
        omissions = json.dumps(found.omissions) if found.omissions else None
        store.operations.update(operation.id, omissions=omissions, is_exported=True)
    return store.operations.get(operation.id)
