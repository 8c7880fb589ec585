"""Small experiments whose agent is a line of shell."""

import json

SOLVE = "echo done > answer"


def shell(script):
    return ["sh", "-c", script, "sh"]


def task(**fields):
    files = [{"path": "answer", "content": "open\n"}]
    oracle = ["grep", "-q", "done", "answer"]
    return {"id": "t", "prompt": "Finish.", "files": files, "oracle": oracle} | fields


def manifest(a=None, b=None, **fields):
    return {
        "model": "scripted/shell",
        "runtimeRevision": "1",
        "command": shell(SOLVE),
        "repetitions": 1,
        "arms": [{"name": "a", **(a or {})}, {"name": "b", **(b or {})}],
        "tasks": [task()],
    } | fields


def stream(text):
    """The runs, and the closing record."""
    *records, closing = map(json.loads, text.splitlines())
    assert all(record.keys() == {"type", "run"} for record in records)
    assert closing.keys() == {"type", "comparison", "incomplete"}
    return [record["run"] for record in records], closing
