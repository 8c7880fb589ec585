"""The app on roots that AXIOM's own engine wrote."""

import json

from tests.support.projects import files_of, recorded_plans
from tests.support.reviewer import reviewing

BUSY = recorded_plans("busy")


def chain_of(root):
    lines = (root / ".axiom/journal/chain.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


async def test_approving_by_keys_writes_exactly_the_plan(busy):
    digest = BUSY["add-discount"]["manifestDigest"]
    bundle = json.loads((busy / f".axiom/manifests/{digest[7:]}.json").read_text())
    expected = files_of(busy)
    for artifact in bundle["manifest"]["artifacts"]:
        blob = bundle["blobs"]["sha256:" + artifact["digest"]["sha256"]]
        expected[artifact["path"]] = blob["data"].encode(), int(artifact["mode"], 8)

    async with reviewing(busy) as reviewer:
        await reviewer.select("plans", "add-discount")
        await reviewer.press("a")
        assert digest in reviewer.dialog
        await reviewer.confirm(digest)
        assert "Applied add-discount: 3 files." in reviewer.screen
        assert "add-discount" not in reviewer.pane("plans")
        assert "#7" in reviewer.pane("journal")

    assert files_of(busy) == expected
    assert [(line["seq"], line["manifestDigest"]) for line in chain_of(busy)[6:]] == [(7, digest)]
