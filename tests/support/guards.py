"""A project whose checks run a guard. Each guard notes its start beside the project."""

import json

import psutil

from axiom_tui.review.policy.guards.permission import allow_guards
from tests.support.checks import check, write_config
from tests.support.projects import write_files

PASSES = "answer({ok: true});"
OBJECTS_TO_TODO = """
const bundle = JSON.parse(fs.readFileSync(0, "utf8"));
const findings = bundle.manifest.artifacts
  .filter((each) => each.digest && bundle.blobs["sha256:" + each.digest.sha256].data.includes("TODO"))
  .map((each) => ({id: "todo", message: "A TODO is left.", path: each.path}));
answer({ok: findings.length === 0, findings});
"""  # noqa: E501
# With a child that leaves its group, until a file `go` appears beside the project.
WAITS = """
const child = require("child_process").spawn("sleep", ["60"], {detached: true, stdio: "ignore"});
fs.writeFileSync(beside("pids.new"), JSON.stringify([process.pid, child.pid]));
fs.renameSync(beside("pids.new"), beside("pids"));
setInterval(() => { if (fs.existsSync(beside("go"))) { answer({ok: true}); process.exit(); } }, 10);
"""
_PRELUDE = """
const fs = require("fs");
const beside = (name) => process.env.AXIOM_ROOT + "/../" + name;
const answer = (document) => fs.writeSync(1, JSON.stringify(document));
fs.appendFileSync(beside("starts"), process.env.AXIOM_MANIFEST_DIGEST + "\\n");
"""


def script(body):
    return _PRELUDE + body


def guarded(root, body=PASSES, allowed=True, severity="error", **params):
    write_files(root, {"scripts/guard.cjs": script(body)})
    use_guards(root, check("guard.external", "lint", severity, **{"command": "guard.cjs"} | params))
    if allowed:
        allow_guards(root, [])


def use_guards(root, *checks, **facts):
    write_config(root, checks={"checks": list(checks), "facts": {"allowGuards": True} | facts})


def starts(root):
    file = root.parent / "starts"
    return file.read_text().split() if file.exists() else []


def is_waiting(root):
    return (root.parent / "pids").exists()


def let_go(root):
    (root.parent / "go").touch()


def survivors(root):
    """Of the guard that waits, and its child."""
    pids = json.loads((root.parent / "pids").read_text())
    return [pid for pid in pids if _is_alive(pid)]


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
