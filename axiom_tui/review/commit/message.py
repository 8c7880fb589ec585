"""A commit's message: made from prompts and intents, edited, and kept until it is committed."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from axiom_tui.diff.visible import harmless
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count, describe_edit, shortened, storable
from axiom_tui.review.commit.draft import Draft
from axiom_tui.review.privacy.redaction import redacted_command
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.git.run import git_environment, git_output
from axiom_tui.store.store import Store

_KEPT = "commit-message.json"
_LONGEST_SUBJECT = 72
_MOST_TOPICS = 20
_MOST_QUOTED_LINES = 20
_OPENING_MARKS = tuple("\"'`([“")
_LISTS_ITS_FILES = re.compile(r"(edit|create|delete)-")
_SCISSORS = "# ------------------------ >8 ------------------------"
_HELP = (
    "# Everything from the line above on is dropped. A line above it that starts with # stays.",
    "# An empty message cancels the commit. The review's trailers are added afterwards.",
)


def first_message(store: Store, draft: Draft) -> str:
    """That of an attempt which failed, if it was about the same changes."""
    with suppress(OSError, AxiomError, ValueError, KeyError, TypeError):
        kept = json.loads(store.data.read(_KEPT) or b"")
        writes = {each.id for each in draft.writes}
        if set(kept["writes"]) == writes or (kept["isOwn"] and writes.issuperset(kept["writes"])):
            return str(kept["message"])
    return _message_of(draft)


def keep_message(store: Store, draft: Draft, message: str) -> None:
    is_own = message != _message_of(draft)
    kept = {"writes": [each.id for each in draft.writes], "message": message, "isOwn": is_own}
    publish(store.data, _KEPT, json.dumps(kept).encode(), store.data.make())


def forget_message(store: Store) -> None:
    with suppress(OSError, AxiomError):
        store.data.remove(_KEPT)


def _message_of(draft: Draft) -> str:
    """Others' words are quoted, so that none of their lines is a trailer or a comment to git."""
    texts = (_plain(_topic_of(each, draft)) for each in draft.writes)
    topics = list(dict.fromkeys(filter(None, texts)))
    first, *others = topics or ["Apply approved changes"]
    more = f" (and {count(len(others), 'more change')})" if others else ""
    subject = _subject_of(first, _LONGEST_SUBJECT - len(more))
    if not others and subject.strip("“”") == first.removesuffix("."):
        return subject
    rest = topics[_MOST_TOPICS:]
    ending = [f"And {count(len(rest), 'more change')}."] if rest else []
    return "\n\n".join([subject + more, *map(_quoted, topics[:_MOST_TOPICS]), *ending])


def _topic_of(write: Operation, draft: Draft) -> str:
    if write.direction:
        return f"{write.heading}\n{write.decision.reason if write.decision else ''}"
    if write.turn and write.turn.prompt:
        return write.turn.prompt
    if write.title != write.name and _LISTS_ITS_FILES.match(write.name):  # some may be left out
        changes = (s.change for file in draft.files for s in file.steps if s.write == write.id)
        return describe_edit({path: (bool(old), bool(new)) for path, old, new in changes})[1]
    return (write.intent or "").strip() or write.title


def _plain(text: str) -> str:
    lines = redacted_command(storable(text)).strip().splitlines()
    return "\n".join(harmless(line).rstrip() for line in lines)


def _subject_of(topic: str, most: int) -> str:
    line = topic.partition("\n")[0].removesuffix(".")
    if line[:1].isalnum() or line.startswith(_OPENING_MARKS):
        return shortened(line, most)
    return f"“{shortened(line, most - 2)}”"  # `git rebase -i` would drop one that starts with #


def _quoted(topic: str) -> str:
    lines = topic.split("\n")
    shown = [*lines[:_MOST_QUOTED_LINES], *["…"] * bool(lines[_MOST_QUOTED_LINES:])]
    return "\n".join(f"> {line}".rstrip() for line in shown)


def edited_message(draft: Draft, message: str) -> str:
    """In git's own editor, which needs the terminal. Empty if the person emptied it."""
    top = draft.repository.top
    editor = os.fsdecode(git_output(top, "var", "GIT_EDITOR")).strip()
    files = (f"#   {each.letter} {harmless(each.title)}" for each in draft.diff())
    text = "\n".join([message, "", _SCISSORS, *_HELP, "#", *files, ""])
    with tempfile.TemporaryDirectory(prefix="axiom-tui-") as folder:
        file = Path(folder, "COMMIT_EDITMSG")  # editors know it by this name
        file.write_bytes(text.encode(errors="backslashreplace"))
        command = ["sh", "-c", f'{editor} "$@"', editor, str(file)]
        code = subprocess.run(command, cwd=top, env=git_environment(), check=False).returncode
        if code or not file.is_file():
            problem = f"The editor {editor} failed, so the message stays as it was."
            raise AxiomError(Code.USAGE, f"{problem} Git's core.editor names another.")
        edited = file.read_text(encoding="utf-8-sig", errors="replace")
    return edited.partition(_SCISSORS)[0].strip()
