"""The versions of a file that git's commits hold."""

import re
from contextlib import suppress
from pathlib import Path

from axiom_tui.model.digests import sha256_hex
from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.git.run import blob_reader, git_text

_NEW_BLOB = re.compile(r"^:\d+ \d+ \w+ (\w+) [AMT]\t", re.MULTILINE)
_EVERY_CHANGE = ("--all", "--full-history", "-m", "--root", "--no-renames", "--no-show-signature")


def find_in_commits(root: Path, path: str, sha256: str) -> bytes | None:
    """The content with this hash, if that path had it in any commit of any branch or tag."""
    if checkout_around(str(root)) is None:
        return None
    listing = ("--format=", "--raw", "--no-abbrev", "--no-color")
    changes = git_text(root, "log", *_EVERY_CHANGE, *listing, "--", f":(literal){path}")
    blobs = dict.fromkeys(_NEW_BLOB.findall(changes))
    if not blobs:
        return None
    with suppress(OSError), blob_reader(root) as read:  # a damaged repository ends git
        for content in map(read, blobs):
            # The second is what `core.autocrlf` checks out.
            for each in (content, content.replace(b"\n", b"\r\n")) if content is not None else ():
                if sha256_hex(each) == sha256:
                    return each
    return None
