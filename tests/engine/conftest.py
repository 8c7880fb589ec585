import os

import pytest


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """A killed process loses nothing that it wrote; only a power cut would."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
