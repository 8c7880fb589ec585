import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import COMMAND
from tests.support.experiments import SOLVE, manifest, shell, stream, task
from tests.support.programs import has_ended
from tests.support.projects import CHECKOUT

CUT_SHORT = {"type": "comparison", "comparison": None, "incomplete": True}
REPORT = """echo '{"toolCalls": 2}' > "$AXIOM_EVAL_METRICS" """


def test_arms_alternate_and_the_stream_compares_as_it_closed(evaluate):
    document = manifest(b={"command": shell(REPORT)}, repetitions=2)
    answer = evaluate("run", "-", stdin=document)
    runs, closing = stream(answer.out)
    order = [(run["arm"], run["repetition"], run["verified"]) for run in runs]
    assert order == [("a", 0, True), ("b", 0, False), ("b", 1, False), ("a", 1, True)]
    keys = "taskID arm model cohort repetition outcome verified elapsedMs verificationMs"
    assert runs[0].keys() == {*keys.split(), "metricsStatus"}
    assert runs[1].keys() - runs[0].keys() == {"toolCalls"}
    assert [run["metricsStatus"] for run in runs[:2]] == ["unavailable", "observed"]
    assert answer.code == 0
    assert closing["incomplete"] is False
    assert closing["comparison"] == evaluate("compare", "--json", stdin=answer.out.encode()).json
    assert "2 unverified" in answer.err


def test_the_agent_gets_its_prompt_and_its_arm_untouched(evaluate, tmp_path):
    prompt = "$(exit) 'a' \"b\" {model}\né"
    record = shell(
        'printf "%s|" "$@" "$AXIOM_EVAL_FEATURES" "$AXIOM_EVAL_TOOL_PROFILE" "$MODE" $(ls)'
        ' > "{manifestDir}/$AXIOM_EVAL_ARM"'
    )
    arm = {
        "command": [*record, "--ask={prompt}"],
        "features": {"tail_reminders": True},
        "toolProfile": "core",
        "env": {"MODE": "{model}"},
        "setup": [["touch", "wired"]],
    }
    littering = task(prompt=prompt, oracle=shell('touch litter; test -n "$MODE"'))
    evaluate("run", "-", stdin=manifest(b=arm, command=record, tasks=[littering]))
    assert (tmp_path / "a").read_text() == f"{prompt}|{{}}|||answer|"
    assert (tmp_path / "b").read_text() == (
        f'--ask={prompt}|{{"tail_reminders": true}}|core|scripted/shell|answer|wired|'
    )


def test_the_users_git_settings_do_not_reach_a_fixture(evaluate, tmp_path, monkeypatch):
    hook = tmp_path / "hooks/pre-commit"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    Path("~/.gitconfig").expanduser().write_text(f"[core]\nhooksPath = {hook.parent}\n[a]\nb = c")
    ignore = Path(os.environ["XDG_CONFIG_HOME"], "git/ignore")
    ignore.parent.mkdir(parents=True)
    ignore.write_text("*\n")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "theirs"))
    agent = shell(
        f"git diff --quiet HEAD && ! git config a.b && {SOLVE} && touch new"
        " && git add new && git commit -qam Solve"
    )
    document = manifest(b={"setup": [shell("echo set > answer")]}, command=agent)
    runs, _ = stream(evaluate("run", "-", stdin=document).out)
    assert [run["verified"] for run in runs] == [True, True]
    assert not (tmp_path / "theirs").exists()


def test_a_time_out_ends_the_whole_tree(evaluate, tmp_path):
    hang = shell(f'{REPORT}; sleep 60 & echo $! > "{{manifestDir}}/pid"; wait')
    give_up = shell(f"{SOLVE}; echo No quota; exit 3")
    document = manifest(a={"command": hang}, b={"command": give_up}, timeoutMs=400)
    answer = evaluate("run", "-", stdin=document)
    runs, _ = stream(answer.out)
    endings = [(run["outcome"], run["verified"], run["metricsStatus"]) for run in runs]
    assert endings == [("timeout", False, "partial"), ("failed", False, "unavailable")]
    assert "exited with 3 (No quota)" in answer.err
    assert has_ended((tmp_path / "pid").read_text())


def test_an_agent_that_makes_a_mess_does_not_stop_the_experiment(evaluate):
    garble = shell(f'{SOLVE}; echo many > "$AXIOM_EVAL_METRICS"')
    document = manifest(a={"command": shell('rm -r "{fixture}"')}, b={"command": garble})
    answer = evaluate("run", "-", stdin=document)
    runs, _ = stream(answer.out)
    assert [run["verified"] for run in runs] == [False, True]
    assert runs[1]["metricsStatus"] == "unavailable"
    assert "No counters were taken" in answer.err


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (manifest(b={"setup": [shell(SOLVE)]}), "passes in arm b before the agent has run"),
        (manifest(b={"setup": [shell("echo Broken; exit 4")]}), "exited with 4 (Broken)"),
        (manifest(b={"command": ["./absent"]}), "The agent of arm b needs `./absent`"),
    ],
)
def test_a_faulty_arm_is_found_before_any_agent_runs(evaluate, document, cause):
    answer = evaluate("run", "-", stdin=document)
    assert answer.code == 2
    assert answer.out == ""
    assert cause in answer.err


def test_a_later_fault_closes_the_stream(evaluate):
    document = manifest(b={"setup": [["mkdir", "{manifestDir}/only-once"]]})
    answer = evaluate("run", "-", "--json", stdin=document)
    runs, closing = stream(answer.out)
    assert answer.code == 2
    assert len(runs) == 1
    assert closing == CUT_SHORT


def test_a_javascript_oracle_says_that_it_needs_node(evaluate, tmp_path, monkeypatch):
    for program in ("git", "sh"):
        (tmp_path / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path))
    answer = evaluate("run", "-", stdin=manifest(tasks=[task(oracle="throw 1")]))
    assert answer.code == 2
    assert "needs `node`, which is not on PATH" in answer.err


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_javascript_oracle_can_import_and_require(evaluate):
    oracle = (
        'import assert from "node:assert";'
        'assert.equal(require("fs").readFileSync(process.argv[1] + "/answer", "utf8"), "done\\n");'
    )
    document = manifest(b={"command": ["true"]}, tasks=[task(oracle=oracle)])
    runs, _ = stream(evaluate("run", "-", stdin=document).out)
    assert [run["verified"] for run in runs] == [True, False]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_attempt_and_closes_the_stream(tmp_path, number):
    os.mkfifo(tmp_path / "pid")
    hang = shell('sleep 60 & echo $! > "{manifestDir}/pid"; wait')
    (tmp_path / "m.json").write_text(json.dumps(manifest(b={"command": hang}, repetitions=2)))
    with subprocess.Popen(
        [*COMMAND, "eval", "run", "m.json"],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job ignores SIGINT
    ) as process:
        first = process.stdout.readline()
        assert json.loads(first)["run"]["verified"]
        pid = (tmp_path / "pid").read_text()
        process.send_signal(number)
        runs, closing = stream(first + process.stdout.read())
    assert [run["outcome"] for run in runs] == ["completed", "cancelled"]
    assert process.returncode == 128 + number
    assert closing == CUT_SHORT
    assert has_ended(pid)


def test_the_example_in_the_docs_runs(evaluate, tmp_path, monkeypatch):
    page = (CHECKOUT / "docs/reference/experiments.md").read_text(encoding="utf-8")
    saving_the_files = re.search(r"```sh\n(.*?)axiom-tui eval run", page, re.DOTALL)[1]
    subprocess.run(["sh", "-ec", saving_the_files], check=True)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    document = json.loads((tmp_path / "manifest.json").read_text())
    document["repetitions"] = 1
    del document["arms"][1]["setup"]  # each start of the server would take seconds
    runs, _ = stream(evaluate("run", "-", stdin=document).out)
    assert [(run["verified"], run["toolCalls"]) for run in runs] == [(True, 1)] * 4
