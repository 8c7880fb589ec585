"""Runs a CEL and a Cedar check on an installed command. A missing extra must say how to get it."""

import json
import os
import subprocess
import sys
from pathlib import Path

RULES = {
    "cel": {"expression": "artifacts.all(a, !a.path.matches('[.]sql$'))"},
    "cedar": {"policies": 'forbid(principal, action, resource) when { resource.ext == "sql" };'},
}


def report_on(command: str, root: Path, extra: str, path: str) -> dict:
    def run_json(*arguments: str) -> dict:
        line = [command, *arguments, "--root", str(root), "--json"]
        home = {"HOME": str(root.parent), "PATH": os.environ["PATH"]}
        done = subprocess.run(line, env=home, stdin=subprocess.DEVNULL, capture_output=True)
        assert not done.stderr, done.stderr
        return json.loads(done.stdout)

    plan = {
        "apiVersion": "axiom.dev/v2",
        "kind": "Plan",
        "name": extra,
        "intent": "Add a file.",
        "artifacts": [{"path": path, "source": {"type": "inline", "content": "\n"}}],
        "checks": [{"id": "no-sql", "predicate": f"expr.{extra}", "params": RULES[extra]}],
    }
    file = root.parent / "rule.json"
    file.write_text(json.dumps(plan))
    return run_json("check", run_json("compile", str(file))["manifestDigest"])


def can_have_cel(command: str) -> bool:
    python = Path(command).with_name("python")
    program = "import sys; sys.exit(sys.version_info >= (3, 15))"
    return subprocess.run([python, "-c", program]).returncode == 0


def main(command: str, scratch: Path, installed_as: str) -> None:
    root = scratch / "rules"
    root.mkdir()
    for extra in RULES:
        if extra == "cel" and not can_have_cel(command):
            report = report_on(command, root, extra, "a.txt")
            assert report["verdict"] == "error", report
            assert "needs Python 3.14" in report["findings"][0]["message"], report
            continue
        if not installed_as.endswith("]"):
            report = report_on(command, root, extra, "a.txt")
            assert report["verdict"] == "error", report
            install = report["findings"][0]["message"].partition("Install it with: ")[2]
            subprocess.run(install, shell=True, check=True, stdout=subprocess.DEVNULL)
        for path, verdict in (("a.txt", "pass"), ("a.sql", "fail")):
            report = report_on(command, root, extra, path)
            assert report["verdict"] == verdict, report
    print(f"The extras work as documented after an install of {Path(installed_as).name}.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
