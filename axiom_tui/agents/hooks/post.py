"""Adding a run's mail to what the model is told. Most calls find none and load nothing."""

import os

from axiom_tui.agents.hooks.call import Call
from axiom_tui.agents.hooks.options import Options
from axiom_tui.agents.hooks.ruling import MOST_CHARACTERS, Ruling
from axiom_tui.store.run_files import RUNS, mail_flag, run_file


def with_mail(ruling: Ruling, call: Call, agent: str, options: Options, edited: bool) -> Ruling:
    """Before a tool runs, the model reads only a denial."""
    root, run = _reviewed_root(call, options), call.run
    if root is None or run is None or not (call.is_after or ruling.verdict == "deny"):
        return ruling
    if (
        not edited
        and _is_known(root, run)
        and not os.path.lexists(os.path.join(root, mail_flag(run)))
    ):
        return ruling
    from pathlib import Path

    from axiom_tui.agents.mail import collect
    from axiom_tui.store.runs import announce
    from axiom_tui.store.store import Store

    store = Store(Path(root), looking=True)
    announce(store.tree, run, agent, "hook")
    letters = collect(store, run, MOST_CHARACTERS - len(ruling.message))
    store.close()
    unheard = [str(each) for each in letters if each.is_note or each.body not in ruling.message]
    return Ruling(ruling.verdict, "\n\n".join(filter(None, [ruling.message, *unheard])))


def _reviewed_root(call: Call, options: Options) -> str | None:
    folder = options.root or call.cwd
    while not options.root and not any(
        os.path.exists(os.path.join(folder, sign)) for sign in (".axiom", ".git")
    ):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder if os.path.isdir(os.path.join(folder, os.path.dirname(RUNS))) else None


def _is_known(root: str, run: str) -> bool:
    """Also notes that the run is active now."""
    try:
        os.utime(os.path.join(root, run_file(run)))
    except OSError:
        return False
    return True
