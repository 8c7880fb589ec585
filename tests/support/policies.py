"""Writing the layers of `axiom.json`."""

import json
import os
from pathlib import Path


def layer_file(kind, root):
    return {
        "project": root / ".axiom/axiom.json",
        "user": Path.home() / ".axiom/axiom.json",
        "organisation": Path(os.environ["AXIOM_ORG_POLICY"]),
    }[kind]


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def write_layer(kind, root, **config):
    return write_json(layer_file(kind, root), config)


def write_gate(root, **gate):
    return write_layer("project", root, gate=gate)
