"""A skill needs two runs at a clean commit, and a person's approval."""

import pytest
from ruamel.yaml import YAML

from tests.support.cli import apply
from tests.support.projects import applied, sealed, write_files
from tests.support.verify_runs import commit_all, verify

FILE = ".ax-code/skill/add-a-route/SKILL.md"
DESCRIPTION = "Routes: add one\n---\nname: other # ü"
TEXTS = ["--description", DESCRIPTION, "--applicability", "When a URL is new."]
CONFLICT = (1, "ERR_CONFLICT")


class Work:
    def __init__(self, cli, root):
        self.cli, self.root = cli, root
        self.digest = applied(root, "route", {"app.py": "routes = 1\n"}).manifest_digest

    def run(self, command="true"):
        return verify(self.cli, self.root, self.digest, command).json["run"]

    def skill(self, step, *options, **keywords):
        return self.cli(self.root, "skill", step, "add-a-route", "--json", *options, **keywords)

    def propose(self, run):
        return self.skill("propose", "--run", run, *TEXTS, "--procedure", "1. Edit app.py.")

    def promote(self):
        self.propose(self.run())
        self.skill("validate", "--run", self.run())
        return self.skill("promote")

    @property
    def status(self):
        return self.skill("show").json["status"]


@pytest.fixture
def work(cli, root):
    work = Work(cli, root)
    commit_all(root)
    return work


def test_from_proposal_to_retirement_only_approved_plans_touch_the_file(work, cli, root):
    creation = work.promote().json["promotion"]["manifestDigest"]
    assert work.status == "pending"
    assert (root / FILE).exists() is False
    cli(root, "reject", creation, "-m", "Not yet")
    assert work.status == "validated"
    work.skill("promote")
    apply(cli, root, creation)
    assert work.status == "active"

    text = (root / FILE).read_text()
    front_matter, _, body = text.removeprefix("---\n").partition("\n---\n")
    assert YAML().load(front_matter) == {"name": "add-a-route", "description": DESCRIPTION}
    assert body == "\n## Applicability\n\nWhen a URL is new.\n\n## Procedure\n\n1. Edit app.py.\n"

    write_files(root, {FILE: text + "Mine."})
    assert work.skill("retire").refusal == (1, "ERR_PREIMAGE_CHANGED")
    write_files(root, {FILE: text})
    deletion = work.skill("retire").json["promotion"]["retirement"]
    assert work.status == "retiring"
    assert (root / FILE).exists() is True
    apply(cli, root, deletion)
    assert work.status == "retired"
    assert (root / FILE).exists() is False
    assert work.propose(work.run()).refusal == CONFLICT


def test_a_proposal_cites_only_an_applied_plans_passing_run_at_this_clean_commit(cli, root):
    work = Work(cli, root)
    before_the_commit = work.run()
    assert work.propose(before_the_commit).refusal[1] == "ERR_GIT_NOT_REPO"
    commit_all(root)
    assert work.propose(before_the_commit).refusal == CONFLICT
    assert work.propose(work.run("false")).refusal == (1, "ERR_CHECKS_FAILED")
    assert work.propose(99).refusal == (2, "ERR_NOT_FOUND")
    waiting = sealed(root, "later", {"b.txt": "b"}).manifest_digest
    assert work.propose(verify(cli, root, waiting, "true").json["run"]).refusal == CONFLICT

    good = work.run()
    write_files(root, {"stray.txt": ""})
    dirty = work.run()
    assert work.propose(good).refusal[1] == "ERR_GIT_DIRTY"
    (root / "stray.txt").unlink()
    assert work.propose(dirty).refusal == CONFLICT
    assert work.propose(good).json["status"] == "proposed"


def test_validation_needs_a_later_run_of_the_same_command(work):
    earlier, source = work.run(), work.run()
    work.propose(source)
    assert work.skill("promote").refusal == CONFLICT
    for run in (source, earlier, work.run("echo")):
        assert work.skill("validate", "--run", run).refusal == CONFLICT
    assert work.skill("validate", "--run", work.run()).json["status"] == "validated"


def test_promotion_rechecks_the_evidence_and_never_overwrites(work, root):
    work.propose(work.run())
    work.skill("validate", "--run", work.run())
    write_files(root, {FILE: "Mine."})
    commit_all(root)
    assert work.skill("promote").refusal == CONFLICT

    renewed = work.skill("propose", "--run", work.run()).json
    assert renewed["status"] == "proposed"
    assert renewed["description"] == DESCRIPTION
    work.skill("validate", "--run", work.run())
    assert work.skill("promote").refusal[1] == "ERR_EXISTS"
    assert work.skill("promote", "--into", "../out").code == 2
    promotion = work.skill("promote", "--into", "./.claude/skills/").json["promotion"]
    assert promotion["path"] == ".claude/skills/add-a-route/SKILL.md"
    assert (root / FILE).read_text() == "Mine."


def test_retiring_a_pending_skill_takes_its_plan_out_of_the_inbox(work, cli, root):
    creation = work.promote().json["promotion"]["manifestDigest"]
    assert work.skill("retire").json["status"] == "retired"
    assert cli(root, "show", creation, "--json").json["state"] == "dismissed"


def test_a_procedure_is_read_as_people_save_it_and_bad_input_is_named(work, cli, root):
    options = ["--run", work.run(), *TEXTS, "--procedure-file", root / ".git/steps.md"]
    write_files(root, {".git/steps.md": b"\xef\xbb\xbf1. Edit.\r\n2. Test.\r\n"})
    assert work.skill("propose", *options).json["procedure"] == "1. Edit.\n2. Test."
    assert "name: use up to 64" in cli(root, "skill", "propose", "../Bad", *options).err
    write_files(root, {".git/steps.md": "Short"})
    assert "procedure:" in work.skill("propose", *options).json["error"]["message"]
    assert cli(root, "skill", "show").out.startswith("proposed   add-a-route")
