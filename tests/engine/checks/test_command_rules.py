import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.engine.checks.layers.gate import strictest_of
from axiom_tui.engine.checks.layers.sections import GateSection
from axiom_tui.engine.checks.rules.commands import command_breaches
from axiom_tui.engine.checks.rules.shell import commands_in, files_written_by

HOUSE = {"deny": [], "commands": {"pack": "house"}}


def outcomes(script, section):
    gate = strictest_of([GateSection.model_validate(section)])
    found = command_breaches(gate, script, list(commands_in(script)))
    return {each.code: each.outcome for each in found}


def written(script):
    return [name for each in commands_in(script) for name in files_written_by(each)]


def test_the_files_that_a_script_names_as_written():
    expected = {
        "echo a > x 2>&1; echo b >>'y z' 2>/dev/null": ["x", "y z"],
        "cat a | sudo -u root tee -a b && FOO=1 rm -rf c -- -d": ["b", "c", "-d"],
        "cp a b c; mv d e; ln -s f g; dd if=h of=i": ["c", "d", "e", "g", "i"],
        "sed -i 's/a/b/' x; sed -i -e s/a/b/ y; sed -n 1p z; perl -pi -e 1 w": ["x", "y", "w"],
        "(cd sub && touch a); touch b; cd $X; touch c /d": ["sub/a", "b", "/d"],
        "git -C sub checkout -- a; git rm --cached b": ["sub/a"],
        "cat > a <<'EOF'\nrm b > c\nEOF\nrm d": ["a", "d"],
        "bash -lc 'rm a'; echo \"$(rm b)\" '$(rm c)'; sh <<E\nrm d\nE": ["a", "b", "d"],
        'grep ">" a # > b\necho "it\'s > c"; rm "$name"': [],
    }
    assert {script: written(script) for script in expected} == expected


@settings(max_examples=60)
@given(st.text("ab \n\t'\"\\$()`<>&|;#-0{}"))
def test_a_command_before_any_text_is_found(text):
    assert written(f"rm first\n{text}")[0] == "first"


def test_the_house_pack_refuses_each_of_its_commands():
    expected = {
        "git -c a=b push -uf origin x": "forcePush",
        "git push origin :x": "pushDelete",
        "make && git reset --hard HEAD~": "resetHard",
        "sh -c 'git clean -xfd'": "cleanForce",
        "git checkout main -- a": "checkoutDiscard",
        "git restore a": "restore",
        "git stash clear": "stashDrop",
        "psql -c 'DROP TABLE users'": "sqlDestructive",
        "psql <<E\ndelete from users;\nE": "sqlDeleteAll",
        "rm -rf ~/": "rmRoot",
        "Remove-Item -Recurse -Force C:/": "removeItemRoot",
        "git add .": "gitAddAll",
        "git commit -am x -- a": "gitCommitAll",
        "git commit -m 'a -- b'": "commitNoPathspec",
        "git stash push -- a -m x": "stashFlagsAfterDashDash",
        "git stash pop": "stashBare",
        "git worktree remove -f x # worktree.ps1": "worktreeRemoveForce",
        "git worktree move a b": "worktreeRawRemove",
        "git worktree add x": "worktreeRawAdd",
        "npx playwright test": "playwrightLocal",
        "pnpm build": "buildUnqueued",
    }
    found = {script: list(outcomes(script, HOUSE)) for script in expected}
    assert found == {script: [f"house.{rule}"] for script, rule in expected.items()}


def test_the_house_pack_passes_what_only_resembles_them():
    script = """
        git push -u origin fix-f; git reset HEAD a; git clean -nf; git checkout -b x
        git restore --staged a; git stash pop 'stash@{1}'; git add a.py; rm -rf ./build ~/x
        git commit -m "Never git push --force -a" -- a; rg 'DROP TABLE' docs; pnpm test
        echo git reset --hard; psql -c 'delete from users where id = 1'
    """
    assert outcomes(script, HOUSE) == {}


@pytest.mark.parametrize(
    ("rule", "script", "outcome"),
    [
        ({"argv": ["kubectl", "*", "pod"]}, "A=1 /bin/kubectl delete 'pod' x", "deny"),
        ({"argv": ["kubectl", "delete"]}, "echo kubectl delete", None),
        ({"pattern": r"curl[^|]*\|\s*sh", "decision": "ask"}, "CURL x | sh", "ask"),
        ({"pattern": "curl", "caseSensitive": True}, "CURL x", None),
        ({"pattern": "^make", "advisory": True}, "cd a; make", "warn"),
        ({"pattern": "make", "unless": "-n"}, "make -n", None),
    ],
)
def test_a_rule_of_ones_own(rule, script, outcome):
    section = {"commands": {"deny": [rule | {"reason": "No."}]}}
    assert outcomes(script, section).get("command.deny") == outcome


def test_hard_outlasts_warn_mode_and_shadow_only_warns():
    warning = {"commands": {"pack": "core"}, "mode": "warn", "hard": ["house.resetHard"]}
    assert outcomes("git reset --hard; git push -f; git add .", warning) == {
        "house.resetHard": "deny",
        "git.destructiveTree": "deny",
        "house.forcePush": "warn",
    }
    assert outcomes("git push -f", HOUSE | {"shadow": True}) == {"house.forcePush": "warn"}
    named_paths = {"git": {"requirePathspec": True}}
    assert outcomes("git commit -m x", named_paths) == {"git.noPathspec": "deny"}
