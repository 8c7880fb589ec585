"""Who signed a commit, by git's own check and its own lists of allowed signers."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from axiom_tui.store.git.commits import Commit
from axiom_tui.store.git.objects import stored_output
from axiom_tui.store.git.run import git_text

_SETTING = "gpg.ssh.allowedSignersFile"
_FIELDS = ("%H", "%G?", "%GT", "%GS", "%GF", "%GP")
_PROBLEMS = {
    "B": "Its signature does not match the commit.",
    "X": "Its signature has expired.",
    "Y": "The key that signed it has expired.",
    "R": "The key that signed it was revoked.",
    "E": "The key that signed it is not in GPG's keyring.",
    "N": "git could not check its signature. `git verify-commit` says why.",
}


class Signature(NamedTuple):
    problem: str | None
    """None if it is good, and from an allowed signer."""
    signer: str | None = None
    keys: tuple[str, ...] = ()
    """The fingerprint of the key, then that of its GPG primary key."""

    def is_by(self, name: str) -> bool:
        """By a key's fingerprint, the signer's whole name, or the address in that name."""
        if self.problem or not self.signer:
            return False
        return name in (*self.keys, self.signer, *re.findall(r"<([^<>]+)>$", self.signer))


def allowed_signers_file(folder: Path) -> Path | None:
    """git runs at the top of a checkout, so a relative name starts there."""
    name = git_text(folder, "config", "--type=path", "--get", _SETTING)
    return (top_of(folder) or folder) / name if name else None


def top_of(folder: Path) -> Path | None:
    top = git_text(folder, "rev-parse", "--show-toplevel")
    return Path(top) if top else None


def signatures_of(
    folder: Path, commits: Sequence[Commit], allowed_signers: Path | None
) -> dict[str, Signature]:
    """By commit id. A commit that git says nothing about counts as not signed."""
    found = {commit.id: Signature("It is not signed.") for commit in commits}
    signed = []
    for commit in commits:
        if "SSH SIGNATURE" in commit.signature and allowed_signers is None:
            found[commit.id] = Signature("It is signed with SSH. Give --allowed-signers FILE.")
        elif commit.signature:
            signed.append(commit.id)
    if not signed:
        return found
    setting = ("-c", f"{_SETTING}={allowed_signers}") if allowed_signers else ()
    listing = ("--no-walk", "--stdin", "--no-show-signature", "--encoding=UTF-8", "-z")
    layout = "--format=" + "%x00".join(_FIELDS)
    question = "".join(f"{each}\n" for each in signed).encode()
    fields = stored_output(folder, *setting, "log", *listing, layout, stdin=question).split("\0")
    for start in range(0, len(fields) - 1, len(_FIELDS)):
        commit_id, state, trust, signer, *keys = fields[start : start + len(_FIELDS)]
        known = tuple(filter(None, keys))
        found[commit_id] = Signature(_problem(state, trust, known), signer or None, known)
    return found


def _problem(state: str, trust: str, keys: tuple[str, ...]) -> str | None:
    if state == "G" and trust in ("fully", "ultimate"):
        return None
    key = f" ({keys[0]})" if keys else ""
    return _PROBLEMS.get(state, f"The key that signed it{key} is not an allowed signer's.")
