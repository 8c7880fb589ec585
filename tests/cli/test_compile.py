import json
import sys

import pytest

from axiom_tui.cli.main import run
from axiom_tui.model.digests import digest_of
from axiom_tui.model.limits import MAX_INLINE_BYTES
from tests.support.cli import apply, in_a_process
from tests.support.plan_texts import TEXTS
from tests.support.projects import plan_document, write_files

BLOCK = "<<<<<<< SEARCH\na\n=======\nbb\n>>>>>>> REPLACE\n"


def compile_patch(cli, root, content, pre_image=None):
    write_files(root, {"f": content})
    source = {
        "type": "patch",
        "format": "search-replace",
        "preImage": pre_image or digest_of(content),
        "body": BLOCK,
    }
    artifacts = [{"path": "f", "op": "overwrite", "source": source}]
    plan = json.dumps(plan_document(root, "edit", {}, artifacts=artifacts))
    return cli(root, "compile", "-", "--json", stdin=plan.encode())


@pytest.mark.parametrize("format", TEXTS)
def test_every_format_gives_the_same_bundle(cli, root, tmp_path, format):
    expected = cli(root, "compile", "-", "--json", stdin=TEXTS["json"].encode()).json
    from_windows = TEXTS[format].replace("\n", "\r\n").encode("utf-8-sig")
    for name in (f"plan.{format}", "plan.txt"):
        (tmp_path / name).write_bytes(from_windows)
        assert cli(root, "compile", tmp_path / name, "--json").json == expected
    assert cli(root, "compile", "-", "--json", stdin=TEXTS[format].encode()).json == expected
    assert "manifestDigest" in expected


def test_the_option_outranks_the_extension_and_that_the_first_token(cli, root, tmp_path):
    file = tmp_path / "plan.JSON"
    file.write_bytes(TEXTS["yaml"].encode())
    assert "line 1, column 1: JSON syntax" in cli(root, "compile", file).err
    assert cli(root, "compile", file, "--format", "yaml").code == 0


def test_closed_standard_input_is_a_usage_error(root, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert run(["compile", "-", "--root", str(root), "--json"]) == 2
    assert json.loads(capsys.readouterr().out)["error"]["code"] == "ERR_USAGE"


def test_a_json_plan_loads_no_other_parser(root):
    (root / "plan.json").write_bytes(TEXTS["json"].encode())
    command = [sys.executable, "-X", "importtime", "-m", "axiom_tui"]
    answer = in_a_process("compile", root / "plan.json", "--root", root, command=command)
    imported = {line.split()[-1] for line in answer.err.splitlines()}
    assert answer.code == 0
    assert imported & {"click", "lark", "ruamel.yaml"} == {"click"}


def test_a_patch_lands_without_the_files_bom(cli, root):
    bundle = compile_patch(cli, root, b"\xef\xbb\xbfa\nz\n").json
    assert apply(cli, root, bundle["manifestDigest"]).code == 0
    assert (root / "f").read_bytes() == b"bb\nz\n"


@pytest.mark.parametrize(
    ("content", "pre_image", "code"),
    [
        (b"a\n", "absent", "ERR_PATCH_PREIMAGE"),
        (b"a\n\xff", None, "ERR_PATCH_PREIMAGE"),
        (b"z\n", None, "ERR_PATCH_NO_MATCH"),
        (b"a\n".ljust(MAX_INLINE_BYTES, b"z"), None, "ERR_BLOB_TOO_LARGE"),
    ],
    ids=["present", "binary", "other", "large"],
)
def test_a_refused_patch_seals_nothing(cli, root, content, pre_image, code):
    assert compile_patch(cli, root, content, pre_image).refusal == (2, code)
    assert not (root / ".axiom").exists()
