import json

import pytest

from axiom_tui.extras.experiments.manifest import read_manifest
from tests.support.experiments import manifest, task


def with_paths(*paths):
    return manifest(tasks=[task(files=[{"path": path, "content": ""} for path in paths])])


def load(document):
    return read_manifest(json.dumps(document).encode())


def test_ax_codes_defaults_are_part_of_the_cohort():
    bare = manifest(a={"features": {"tail_reminders": True}}, tasks=[task(oracle="throw 1")])
    del bare["command"], bare["repetitions"]
    spelled_out = {"command": ["ax-code"], "repetitions": 3, "timeoutMs": 120_000} | bare
    assert load(bare).cohort() == load(spelled_out).cohort()
    assert load(bare).cohort() != load(bare | {"runtimeRevision": "2"}).cohort()


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (b"{", "not valid JSON"),
        (manifest(extra=1), "extra: unknown key"),
        (manifest(model="bare"), "provider/model"),
        (manifest(repetitions=51), "repetitions"),
        (manifest(timeoutMs=99), "timeoutMs"),
        (manifest(command="sh -c true"), "command"),
        (manifest(arms=[{"name": "a"}]), "arms"),
        (manifest(b={"name": "a"}), "arm name a is used more than once"),
        (manifest(b={"name": "b\n"}), "arms.1.name"),
        (manifest(b={"features": {"speed": True}}), "features"),
        (manifest(b={"env": {"A=B": ""}}), "env"),
        (manifest(tasks=[task(), task()]), "task id t is used more than once"),
        (manifest(tasks=[task(prompt="x" * 16_001)]), "prompt"),
        (manifest(tasks=[task(prompt="\0")]), "NUL"),
        (manifest(tasks=[task(oracle=[])]), "oracle"),
        (manifest(tasks=[task(oracle="x" * 24_001)]), "oracle"),
        (manifest(tasks=[task(files=[{"path": "a", "content": "\ud800"}])]), "content"),
        (with_paths("../a"), "ERR_PATH_SEGMENT"),
        (with_paths(".git/config"), "inside .git"),
        (with_paths("a", "a"), "path a is used more than once"),
        (with_paths("a", "A"), "letter case"),
        (with_paths("a", "a/b"), "below a path that is a file"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_cause(evaluate, document, cause):
    answer = evaluate("run", "-", "--json", stdin=document)
    assert answer.refusal == (2, "ERR_INVALID_MANIFEST")
    assert cause in answer.json["error"]["message"]


def test_a_missing_file_is_named(evaluate):
    assert evaluate("run", "nowhere.json", "--json").refusal == (2, "ERR_NOT_FOUND")
