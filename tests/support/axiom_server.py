"""What AXIOM's own server does to a root, written straight to the files."""

import json
import os
import time

from axiom_tui.engine.compile.compiler import compile_plan
from axiom_tui.model import clock
from axiom_tui.model.digests import canonical_digest
from axiom_tui.model.errors import Code
from axiom_tui.model.journal import Journal, Step
from axiom_tui.model.operation import Operation
from axiom_tui.model.plan import Plan
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.bundles import parse_bundle
from tests.support.projects import plan_document, recorded_plans, write_files

BUSY = {name: plan["manifestDigest"] for name, plan in recorded_plans("busy").items()}


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return found


def bundle_file(root, digest):
    return root / layout.document(layout.MANIFESTS, digest)


def journal_file(root, digest):
    return root / layout.document(layout.JOURNALS, digest)


def compiled(root, name, files, pre_image=True):
    """A bundle that is stored nowhere. AXIOM leaves `preImage` out when it has no root."""
    plan = Plan.from_wire(plan_document(root, name, files), Code.INVALID_PLAN, "The plan")
    with Project(root) as project:
        bundle = compile_plan(plan, project.store, "inline").bundle
    if pre_image:
        return bundle
    wire = bundle.to_wire()
    manifest = {key: value for key, value in wire["manifest"].items() if key != "preImage"}
    rootless = {"manifest": manifest, "manifestDigest": canonical_digest(manifest)}
    return parse_bundle(json.dumps(rootless | {"blobs": wire["blobs"]}).encode(), "The bundle")


def axiom_stores(root, bundle, seconds_later=0):
    file = bundle_file(root, bundle.manifest_digest)
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_suffix(".json.tmp-1")
    temporary.write_bytes(bundle.to_json())
    moment = time.time() + seconds_later
    os.utime(temporary, (moment, moment))
    temporary.replace(file)
    return bundle


def axiom_applies(root, bundle, files, phase="committed"):
    earlier = clock.now()
    wait_until(lambda: clock.now() > earlier)  # history is ordered to the millisecond
    axiom_stores(root, bundle)
    write_files(root, files)
    steps = [
        Step(path=each.path, op=each.op, done=True, post_image=each.sha256)
        for each in bundle.manifest.artifacts
    ]
    journal = Journal(
        manifest_digest=bundle.manifest_digest,
        phase=phase,
        steps=steps,
        started_at=clock.now(),
        pid=os.getpid(),
    )
    with Project(root) as project:
        project.store.journals.save(journal)
        if phase == "committed":
            digest, chain = bundle.manifest_digest, project.store.chain
            line = Operation(0, "applied", clock.now(), digest=digest, files=len(steps))
            chain.append(chain.read().status, [line])
