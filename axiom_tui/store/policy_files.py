"""Where the layers of `axiom.json` are. The hook asks, so this imports nothing slow."""

import os

from axiom_tui.store.data_path import main_checkout

CONFIG = "axiom.json"
GATE_PROFILE = "gate-profile.json"
ORGANISATION_VARIABLE = "AXIOM_ORG_POLICY"

_SIGNS_OF_USE = ("journal", "cas", "applied", "profiles", "trust", "lock", "backup")


def policy_folder(folder: str) -> str:
    return os.path.join(folder, ".axiom")


def users_folder() -> str:
    return policy_folder(os.path.expanduser("~"))


def organisations_file() -> str:
    if named := os.environ.get(ORGANISATION_VARIABLE, "").strip():
        return os.path.abspath(named)
    system = os.environ.get("PROGRAMDATA", "C:\\ProgramData") if os.name == "nt" else "/etc"
    return os.path.join(system, "axiom", CONFIG)


def roots_inherited_from(root: str) -> list[str]:
    """A linked worktree's main clone, then the nearest repository above the root and below home."""
    main, home = main_checkout(root), os.path.realpath(os.path.expanduser("~"))
    roots = [main] if main != root and os.path.isdir(os.path.join(main, ".git")) else []
    folder = root
    while (parent := os.path.dirname(folder)) not in (folder, home):
        folder = parent
        if _is_a_repository(folder):
            return [*roots, folder]
    return roots


def layer_files(root: str) -> list[str]:
    """Every file that would be a layer if it existed, without those that they extend."""
    folders = [*map(policy_folder, [*roots_inherited_from(root), root]), users_folder()]
    files = [os.path.join(folder, name) for folder in folders for name in (CONFIG, GATE_PROFILE)]
    return [*files, organisations_file()]


def has_layers(root: str) -> bool:
    return any(map(may_exist, layer_files(root)))


def may_exist(path: str) -> bool:
    """Also true in a folder that is closed to us, which may hold a policy."""
    try:
        os.lstat(path)
    except PermissionError:
        return os.path.lexists(os.path.dirname(path))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        return True
    return True


def _is_a_repository(folder: str) -> bool:
    signs = [os.path.join(policy_folder(folder), name) for name in _SIGNS_OF_USE]
    return any(map(os.path.lexists, [os.path.join(folder, ".git"), *signs]))
