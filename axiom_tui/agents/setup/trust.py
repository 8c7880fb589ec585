"""Whether an agent trusts a hook enough to run it, as its own files record that."""

import os
import re
from pathlib import Path

from axiom_tui.agents.setup.entries.base import Problem, document_of, read_source
from axiom_tui.agents.setup.entries.hook import HookEntry, HookItem, HookRunner
from axiom_tui.agents.setup.user_files import path_of
from axiom_tui.model.digests import PREFIX, canonical_json, sha256_hex
from axiom_tui.store.data_path import main_checkout

_CODEX_CONFIG = "~/.codex/config.toml"
_COPILOT_CONFIG = "~/.copilot/config.json"
_GEMINI_FOLDERS = "~/.gemini/trustedFolders.json"
TRUST_FILES = (_CODEX_CONFIG, _COPILOT_CONFIG, _GEMINI_FOLDERS)

_CODEX_HASHED_FIELDS = ("type", "command", "commandWindows", "timeout", "async", "statusMessage")


def codex_problem(hook: HookRunner, root: Path, folder: Path) -> Problem | None:
    """Trust is kept for each entry, by its place in the file and a hash of its fields."""
    assert isinstance(hook, HookEntry)
    config = document_of(read_source(root, _CODEX_CONFIG))
    places = folder, root, main_checkout(str(root))
    levels = (config.get(("projects", str(each), "trust_level")) for each in places)
    if not hook.is_users and next(filter(None, levels), None) != "trusted":
        return Problem("Codex does not trust this project.", "Start `codex` here, and trust it.")
    entry = hook.entry(read_source(root, hook.file))
    key, digest = codex_trust(str(path_of(root, hook.file)), hook.event, entry)
    state = config.table(("hooks", "state", key))
    if state.get("trusted_hash") != digest:
        fix = "Start `codex` here and trust the hooks, at its question or in /hooks."
        return Problem("Codex does not trust the hook as it is now.", fix)
    if state.get("enabled") is False:
        return Problem("The hook is switched off in Codex.", "Switch it on in /hooks.")
    return None


def codex_trust(source: str, event: str, entry: HookItem) -> tuple[str, str]:
    """The key under `hooks.state`, and the hash that must be there."""
    event = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
    *_, group, _, position = entry.keys
    fields = {name: entry.fields[name] for name in _CODEX_HASHED_FIELDS if name in entry.fields}
    matcher = {} if entry.matcher is None else {"matcher": entry.matcher}
    identity = {"event_name": event, "hooks": [{"async": False} | fields]} | matcher
    return f"{source}:{event}:{group}:{position}", PREFIX + sha256_hex(canonical_json(identity))


def gemini_problem(hook: HookRunner, root: Path, folder: Path) -> Problem | None:
    """In a folder that it does not trust it runs no hook, not even the user's."""
    for base, file in ((folder, ".gemini/settings.json"), (root, "~/.gemini/settings.json")):
        disabled = document_of(read_source(base, file)).array(("hooksConfig", "disabled"))
        if any("axiom-tui" in str(each) for each in disabled):
            return Problem(f"`hooksConfig.disabled` in {file} names the hook.", "Take it out.")
    if _gemini_trusts(root, folder):
        return None
    return Problem("Gemini CLI does not trust this folder.", "Start `gemini` here, and trust it.")


def copilot_problem(hook: HookRunner, root: Path, folder: Path) -> Problem | None:
    trusted = document_of(read_source(root, _COPILOT_CONFIG)).array(("trustedFolders",))
    if hook.is_users or any(folder.is_relative_to(os.path.realpath(str(each))) for each in trusted):
        return None
    return Problem("Copilot CLI does not trust this folder.", "Start `copilot` here, and trust it.")


def _gemini_trusts(root: Path, folder: Path) -> bool:
    settings = document_of(read_source(root, "~/.gemini/settings.json"))
    is_asked = settings.get(("security", "folderTrust", "enabled")) is not False
    if not is_asked or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    rules = document_of(read_source(root, _GEMINI_FOLDERS)).data()
    for path, level in sorted(rules.items(), key=lambda rule: -len(rule[0])):
        covered = Path(os.path.realpath(path))
        if folder.is_relative_to(covered.parent if level == "TRUST_PARENT" else covered):
            return bool(level != "DO_NOT_TRUST")
    return False
