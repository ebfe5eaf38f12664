import itertools
from types import SimpleNamespace

import pytest
from recordings import Recording

from harness_spec.diagnose.artifacts import runs


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Long after every recording, unless a test sets `now`."""
    fake = SimpleNamespace(now=4e9, time=lambda: fake.now)
    monkeypatch.setattr(runs, "time", fake)
    return fake


@pytest.fixture
def recorded(tmp_path):
    numbers = itertools.count()
    return lambda name: Recording(tmp_path / f"app{next(numbers)}", name)
