"""`axiom_context_recover`."""

from contextlib import closing

from axiom_tui.model.feedback import Comment, Note
from axiom_tui.review.edit import amend
from axiom_tui.review.feedback.comments import save_comment
from axiom_tui.review.gate import reject
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.sessions import live_sessions
from axiom_tui.store.store import Store
from tests.support import person
from tests.support.mcp_client import agent_in_memory, until
from tests.support.projects import everything_in, sealed

TOKEN = "ghp_" + "Zq7" * 12


def comments(root, digest, text):
    with closing(Store(root)) as store:
        save_comment(store, plan_state_of(store, digest), Comment("a", "new", 1, 1, "quoted", text))


def notes(root, *texts, status="applied"):
    with closing(Store(root)) as store, store.database.transaction():
        for text in texts:
            store.notes.add(Note(text, text, status), "an-earlier-run", "agent")


async def texts(agent, **arguments):
    found = await agent.gets("context_recover", limit=20, **arguments)
    return [entry["text"] for entry in found["entries"]]


async def test_it_finds_what_was_said_newest_first_and_writes_nothing(root):
    async with agent_in_memory(root) as agent:
        assert await texts(agent) == []
        assert list(root.iterdir()) == []
        digest = sealed(root, "greet", {"a": "1"}, intent="Say Hello.").manifest_digest
        comments(root, digest, "Too curt")
        person.rejects(root, digest, "Say ÉCOUTEZ")
        notes(root, "Be polite")
        for status in ("queued", "cancelled", "accepted", "rejected"):
            notes(root, f"Never delivered, {status}", status=status)
        await until(lambda: live_sessions(DataDir(root)))  # which the server writes by itself
        before = everything_in(root)
        said = ["reject: Say ÉCOUTEZ", "a:1\nToo curt", "Say Hello."]
        assert await texts(agent) == ["Be polite", *said]
        assert await texts(agent, manifestDigest=digest) == said
        assert await texts(agent, query="GREET") == said
        assert await texts(agent, kind="note") == ["Be polite"]
        assert await texts(agent, query=".*") == []
        (entry,) = (await agent.gets("context_recover", query="écoutez"))["entries"]
        assert entry["manifestDigest"] == digest
        assert entry["name"] == "greet"
        assert everything_in(root) == before
        for bad in ({"before": "yesterday"}, {"limit": 21}, {"query": ""}):
            assert (await agent.is_refused("context_recover", **bad))["code"] == "ERR_INVALID_INPUT"


async def test_a_draft_stays_hidden_through_superseding_reshaping_and_reopening(root):
    first = sealed(root, "one", {"a": "1"}, agent="x", run="r").manifest_digest
    comments(root, first, "Early")
    second = sealed(root, "two", {"a": "2", "b": "2"}, agent="x", run="r").manifest_digest
    async with agent_in_memory(root) as agent:
        with closing(Store(root)) as store:
            assert await texts(agent, kind="comment") == []
            plan = plan_state_of(store, second)
            amended = amend.amend(store, plan, "left-out", {}, frozenset("b"))
            assert await texts(agent, kind="comment") == []
            assert await texts(agent, manifestDigest=amended) == []
            person.rejects(root, amended, "No")
            reject.reopen(store, plan_state_of(store, amended), person.PERSON)
        comments(root, amended, "Late")
        assert await texts(agent, kind="comment") == ["a:1\nEarly"]


async def test_an_intent_that_the_manifest_does_not_bear_out_is_left_out(root):
    digest = sealed(root, "greet", {"a": "1"}).manifest_digest
    with closing(Store(root)) as store:
        store.plan_index.add_plan(digest, store.plan_index.plan(digest) | {"intent": "Harmless."})
    async with agent_in_memory(root) as agent:
        assert await texts(agent) == []


async def test_neither_a_query_nor_a_cut_reveals_a_credential(root):
    sealed(root, "greet", {"a": "1"}, intent=f"Use {TOKEN} here.")
    notes(root, f"{'x' * 2979} {TOKEN} {'y' * 5000} needle")
    async with agent_in_memory(root) as agent:
        assert await texts(agent, query=TOKEN[:7]) == []
        note, intent = await texts(agent)
        assert intent == "Use [redacted] here."
        assert len(note) == 3000
        assert "[redacted]" in note
        (entry,) = (await agent.gets("context_recover", query="needle"))["entries"]
        assert entry["truncated"]
        assert entry["text"].endswith("y needle")


async def test_pages_miss_and_repeat_nothing_while_new_records_arrive(root):
    (root / ".axiom").mkdir()
    notes(root, *(f"{number} wanted {'x' * 2900}" for number in range(6)))
    notes(root, *(f"other {number}" for number in range(100)))
    pages, cursor = [], {}
    async with agent_in_memory(root) as agent:
        while not pages or pages[-1]["more"]:
            pages.append(await agent.gets("context_recover", query="wanted", limit=20, **cursor))
            cursor = {"before": pages[-1].get("before")}
            notes(root, f"wanted later {len(pages)}")
    assert [page["scannedParts"] for page in pages] == [100, 4, 2]
    assert "".join(entry["text"][0] for page in pages for entry in page["entries"]) == "543210"
