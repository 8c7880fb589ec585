import os

from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import temporary_beside
from tests.support.projects import applied, data_dir, write_files
from tests.support.writes import recover

NEIGHBOURS = [
    layout.LOCK,
    layout.CHAIN,
    layout.cas("a" * 64),
    f"{layout.REVIEW}/{layout.COPIES}/copy",
    f"{layout.INTENTS}/intent",
    f"{layout.MANIFESTS}/bundle",
    f"{layout.REVIEW}/{layout.RESCUED}/time/src/file",
]


def leave(root, paths, old):
    write_files(root, dict.fromkeys(paths, ""))
    for path in paths if old else ():
        os.utime(root / path, (0, 0))
    return paths


def remaining(root, paths):
    return [path for path in paths if (root / path).exists()]


def test_recovery_sweeps_only_our_old_temporary_files(root):
    applied(root, "first", {"f": "x"})
    old = leave(root, [temporary_beside(path) for path in NEIGHBOURS], old=True)
    young = leave(root, [temporary_beside(path) for path in NEIGHBOURS], old=False)
    others = leave(root, [temporary_beside("src/f"), f"{layout.AXIOM}/notes.tmp"], old=True)
    recover(root)
    assert remaining(root, old + young + others) == young + others


def test_a_write_sweeps_once_a_day(root):
    applied(root, "first", {"f": "1"})
    old = leave(root, [temporary_beside(layout.LOCK)], old=True)
    applied(root, "second", {"f": "2"})
    assert remaining(root, old) == old
    os.utime(data_dir(root) / layout.SWEPT, (0, 0))
    applied(root, "third", {"f": "3"})
    assert remaining(root, old) == []
