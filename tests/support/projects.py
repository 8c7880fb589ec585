"""Real project folders, and plans to run against them."""

import base64
import json
import os
import shutil
import stat
from pathlib import Path

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.digests import digest_of, sha256_hex
from axiom_tui.model.errors import Code
from axiom_tui.model.limits import MAX_BASE64_BYTES
from axiom_tui.model.plan import Plan
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.gate.submit import seal
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.data_dir import DataDir

CHECKOUT = Path(__file__).parents[2]
RECORDED = CHECKOUT / "tests/recorded"


def copy_recorded(name, target):
    """A writable copy of a root that AXIOM's engine wrote."""
    shutil.copytree(RECORDED / "roots" / name, target)
    for path in [target, *target.rglob("*")]:
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    return target


def recorded_plans(name):
    """What AXIOM says about each plan of a recorded root, by the plan's name."""
    plans = json.loads((RECORDED / "roots" / f"{name}.json").read_text())
    return {plan["name"]: plan for plan in plans}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write_files(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(as_bytes(content))


def files_of(root, skip=(".axiom", ".git")):
    """Every file's bytes and permission bits, by path."""
    found = {}
    for folder, folders, files in os.walk(root):
        prefix = Path(folder).relative_to(root)
        folders[:] = [name for name in folders if (prefix / name).as_posix() not in skip]
        for name in files:
            path, key = Path(folder, name), (prefix / name).as_posix()
            if path.is_file() and key not in skip:
                found[key] = path.read_bytes(), stat.S_IMODE(path.stat().st_mode)
    return dict(sorted(found.items()))


def everything_in(root):
    return sorted(root.rglob("*")), files_of(root, skip=())


def plan_document(root, name, files, intent="Make a change.", executable=(), **fields):
    """A Plan that gives each path its content, or deletes it if that is None."""
    artifacts = [
        _artifact(root, path, content, path in executable) for path, content in files.items()
    ]
    header = {"apiVersion": "axiom.dev/v2", "kind": "Plan", "name": name, "intent": intent}
    return header | {"artifacts": artifacts} | fields


def sealed(root, name, files, *, agent=None, run=None, **fields):
    """Seal a plan as an agent would, and return its bundle."""
    document = plan_document(root, name, files, **fields)
    with Project(root) as project:
        plan = Plan.from_wire(document, Code.INVALID_PLAN, "The plan")
        return seal(project, plan, agent=agent, session=run)


def applied(root, name, files, **fields):
    """Seal a plan and approve it as a script would."""
    bundle = sealed(root, name, files, **fields)
    with Project(root) as project:
        context = WriteContext(project.actor("script"))
        result = approve(project, bundle, bundle.manifest_digest, context)
    assert result.status == "applied", result.error
    return bundle


def _artifact(root, path, content, executable):
    if content is None:
        return {"path": path, "op": "delete"}
    return {
        "path": path,
        "op": "overwrite" if (root / path).exists() else "create",
        "mode": "0755" if executable else "0644",
        "source": _source(root, as_bytes(content)),
    }


def _source(root, content):
    if len(content) <= MAX_BASE64_BYTES:
        encoded = base64.b64encode(content).decode()
        return {"type": "inline", "encoding": "base64", "content": encoded}
    write_files(root, {layout.cas(sha256_hex(content)): content})
    return {"type": "cas", "digest": digest_of(content)}


def data_dir(root):
    """Where the project's database and copies are."""
    return DataDir(root).root
