"""Undoing a session of random shell writes gives back the starting tree, with a hand edit kept."""

import os
import random
import shlex

import pytest

from tests.support.scripted_agent import sh, tree_of
from tests.support.writes import damage

SEEDS = range(int(os.environ.get("AXIOM_TEST_SEEDS", "4")))
NAMES = ["a.txt", "run.sh", "src", "src/cart.py", "src/in", "src/in/x", "b c", "b c/ü", ".env"]
CONTENTS = ["", "one\\n", "one\\ntwo", "dos\\r\\nlines\\r\\n", "\\000\\377\\001", "caf\\351\\n"]


def random_command(chance):
    """It may fail, as an agent's command may."""
    path, other = (shlex.quote(chance.choice(NAMES)) for _ in range(2))
    write = f"printf '{chance.choice(CONTENTS)}'"
    # A write through a link could make a file that the other commands do not know of.
    unlink = f"[ -L {path} ] && rm {path};"
    return chance.choice(
        [
            f'mkdir -p "$(dirname {path})"; {unlink} {write} > {path}',
            f"{unlink} {write} >> {path}",
            f"rm -rf {path}",
            f"mv {path} {other}",
            f"cp -RP {path} {other}",
            f"[ -f {path} ] && chmod {chance.choice(['600', '644', '755', '640'])} {path}",
            f"rm -rf {path}; ln -s {other} {path}",
            f"rm -rf {path}; mkdir {path}; {write} > {path}/x",
            f"rm -rf {path}; {write} > {path}",
            f"echo {chance.random()} >> long.txt",
        ]
    )


def edit_by_hand(root):
    text = (root / "long.txt").read_bytes()
    (root / "long.txt").write_bytes(text.replace(b"line 5\n", b"by hand\n"))
    (root / "mine.txt").write_text("mine\n")


@pytest.mark.parametrize("seed", SEEDS)
def test_undoing_the_session_gives_back_the_starting_tree(seed, shop, agent, person):
    chance = random.Random(seed)
    sh(shop, "echo KEY=1 > .env; chmod 600 .env; echo '!.env/' >> .gitignore")
    wanted = tree_of(shop)
    wanted["long.txt"] = wanted["long.txt"][0].replace(b"line 5\n", b"by hand\n"), 0o644
    wanted["mine.txt"] = b"mine\n", 0o644
    hand_edit_follows = chance.randrange(2)
    for turn in range(3):
        calls = [
            "; ".join(random_command(chance) for _ in range(chance.randint(1, 3)))
            for _ in range(chance.randint(1, 3))
        ]
        print(*calls, sep="\n")
        agent.turn(*calls, f"echo {turn} >> turns.txt", prompt=f"Turn {turn}")
        if turn == hand_edit_follows:
            edit_by_hand(shop)
    end = tree_of(shop)
    assert set(person.paths()) == {
        path for path in wanted | end if wanted.get(path) != end.get(path)
    }
    person.undo_session()
    assert tree_of(shop) == wanted
    assert person.inbox() == []
    assert damage(shop) == []
