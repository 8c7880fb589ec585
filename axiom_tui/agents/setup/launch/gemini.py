"""Gemini CLI takes hooks only from its home folder, a project, or files that root owns.

So it gets a home of links to the user's own, with one more extension in it.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from axiom_tui.agents.setup.entries.base import document_of, read_source
from axiom_tui.agents.setup.launch.base import PLUGIN_NAME, Launch
from axiom_tui.model.errors import AxiomError

_HOME = "gemini/home"
_LINK_TO_REAL_HOME = "gemini/real"
_SETTINGS = ".gemini"
_EXTENSIONS = ".gemini/extensions"
# Conversations and checkpoints. They must reach the real home even if the run is killed.
_HISTORY = (".gemini/tmp", ".gemini/history")
_SUBCOMMANDS = ("extensions", "extension", "mcp", "skills", "skill", "hooks", "hook")


def add_hooks(launch: Launch) -> None:
    variables = launch.variables
    real = Path(variables.get("GEMINI_CLI_HOME") or variables.get("HOME") or Path.home()).absolute()
    if (launch.arguments and launch.arguments[0] in _SUBCOMMANDS) or _is_sandboxed(launch, real):
        return
    home = launch.folder / _HOME
    try:
        _mirror(real, home)
    except OSError:  # Windows lets few users make links
        return
    extension = f"{_HOME}/{_EXTENSIONS}/{PLUGIN_NAME}"
    launch.write_json(f"{extension}/gemini-extension.json", {"name": PLUGIN_NAME, "version": "1"})
    launch.write_json(f"{extension}/hooks/hooks.json", {"hooks": launch.hook_table("gemini")})
    variables["GEMINI_CLI_HOME"] = str(home)
    if launch.has_option("-e", "--extensions"):  # then only the named ones load
        launch.arguments = [f"--extensions={PLUGIN_NAME}", *launch.arguments]


def keep_saved_files(folder: Path, has_ended: bool) -> None:
    """Gemini CLI saves a setting or a login by renaming a new file, which replaces our link.

    While it runs, only its JSON files are copied. Its locks and drafts must stay behind.
    """
    home, link = folder / _HOME, folder / _LINK_TO_REAL_HOME
    if not link.is_symlink():
        return
    real = link.readlink()
    for name in (_SETTINGS, _EXTENSIONS):
        for path in _entries(home / name):
            is_ours = path.is_symlink() or path in _own_folders(home)
            if not is_ours and (has_ended or path.suffix == ".json"):
                _copy(path, real / name / path.name)


def _is_sandboxed(launch: Launch, real: Path) -> bool:
    """Its own sandbox would see neither this Python nor where the links lead."""
    if launch.has_option("-s", "--sandbox"):
        return True
    if asked := launch.variables.get("GEMINI_SANDBOX"):
        return asked.lower() not in ("0", "false")
    for base in (Path.cwd(), real):
        with suppress(AxiomError, OSError):  # Gemini CLI reports faulty settings itself
            settings = document_of(read_source(base, f"{_SETTINGS}/settings.json"))
            if (sandbox := settings.get(("tools", "sandbox"))) is not None:
                return bool(sandbox.get("enabled") if isinstance(sandbox, dict) else sandbox)
    return False


def _mirror(real: Path, home: Path) -> None:
    for name in _HISTORY:
        (real / name).mkdir(parents=True, exist_ok=True)
    for folder in _own_folders(home):
        folder.mkdir(parents=True)
    for name in ("", _SETTINGS, _EXTENSIONS):
        for path in _entries(real / name):
            if (link := home / name / path.name) not in _own_folders(home):
                link.symlink_to(path)
    (home.parents[1] / _LINK_TO_REAL_HOME).symlink_to(real)


def _own_folders(home: Path) -> tuple[Path, ...]:
    return home / _SETTINGS, home / _EXTENSIONS, home / _EXTENSIONS / PLUGIN_NAME


def _entries(folder: Path) -> list[Path]:
    return list(folder.iterdir()) if folder.is_dir() else []


def _copy(saved: Path, target: Path) -> None:
    target = target.resolve()  # people keep their settings in a repository of their own
    target.parent.mkdir(parents=True, exist_ok=True)
    if saved.is_dir():
        shutil.copytree(saved, target, symlinks=True, dirs_exist_ok=True)
    elif saved.is_file() and _is_newer(saved, target):
        draft = target.with_name(f"{target.name}.{os.getpid()}.tmp")
        shutil.copy2(saved, draft)
        draft.replace(target)


def _is_newer(saved: Path, target: Path) -> bool:
    if not target.exists():
        return True
    age = target.stat().st_mtime_ns - saved.stat().st_mtime_ns
    return age < 0 or (age == 0 and saved.read_bytes() != target.read_bytes())
