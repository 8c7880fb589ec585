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
    flag = os.path.join(root, mail_flag(run))
    if not edited and _touch_run(root, run) and not os.path.lexists(flag):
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
    root = options.root or _enclosing_root(call.cwd)
    return root if root and os.path.isdir(os.path.join(root, os.path.dirname(RUNS))) else None


def _enclosing_root(folder: str) -> str | None:
    """As the store finds it, which is too slow to import here."""
    while not any(os.path.exists(os.path.join(folder, sign)) for sign in (".axiom", ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def _touch_run(root: str, run: str) -> bool:
    """Note that the run is active now. False if it was never announced."""
    try:
        os.utime(os.path.join(root, run_file(run)))
    except OSError:
        return False
    return True
