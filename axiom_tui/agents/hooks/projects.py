"""Which project a call concerns: the one that holds the edited file, wherever the agent stands."""

import os

from axiom_tui.agents.hooks.options import Options
from axiom_tui.agents.wired_projects import folders_from, wired_projects
from axiom_tui.store.data_path import has_database


def project_of_files(paths: list[str], cwd: str, options: Options) -> str | None:
    """The project with all of these files, else with one of them, else the agent's own."""
    spelled = [os.path.normpath(os.path.join(cwd, path)) for path in paths if "\0" not in path]
    folders = [os.path.dirname(os.path.realpath(path)) for path in spelled]
    if len(folders) > 1:
        shared = [each for each in folders_from(folders[0]) if _holds_all(each, folders)]
        folders = shared[:1] + folders
    # A link that leads out of a project is still that project's to delete.
    folders += map(os.path.dirname, spelled)
    found = (project_of(folder, cwd, options) for folder in dict.fromkeys([*folders, cwd]))
    return next(filter(None, found), None)


def project_of(folder: str, cwd: str, options: Options) -> str | None:
    """Projects can lie in one another. The one with an open app gets the work."""
    if options.root is not None:
        return options.root
    wired = wired_projects(folder, options.agent if options.is_users else None)
    above = folders_from(os.path.realpath(folder))
    if wired:
        watchable = [each for each in above if has_database(each)]
        fallback = next(filter(has_database, wired), wired[-1])
    elif options.is_users:
        return None
    else:  # an entry that was written by hand guards the checkout in which the agent works
        marked = [each for each in above if _is_marked(each)]
        around_agent = [each for each in marked if _holds_all(each, [os.path.realpath(cwd)])]
        if not around_agent:
            return None
        watchable = [each for each in around_agent if has_database(each)]
        fallback = around_agent[0]
    if watchable in ([], [fallback]):
        return fallback
    return next(filter(_has_open_app, watchable), fallback)


def enclosing_projects(root: str) -> list[str]:
    """The wired projects around this one. Their freeze holds for it too."""
    return [each for each in wired_projects(os.path.dirname(root)) if has_database(each)]


def _holds_all(folder: str, others: list[str]) -> bool:
    return all(folder in folders_from(each) for each in others)


def _is_marked(folder: str) -> bool:
    names = (os.path.join(folder, name) for name in (".axiom", ".git"))
    return any(map(os.path.exists, names)) or has_database(folder)


def _has_open_app(folder: str) -> bool:
    from pathlib import Path

    from axiom_tui.store.data_dir import DataDir
    from axiom_tui.store.presence import app_is_open

    return app_is_open(DataDir(Path(folder)))
