import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def outside():
    """Captures published by other projects, which are not part of this one."""
    if not (path := os.environ.get("COREWATCH_OUTSIDE_DATA")):
        pytest.skip("COREWATCH_OUTSIDE_DATA does not name a folder of outside captures")
    return Path(path)


@pytest.fixture
def host(tmp_path, monkeypatch):
    from tests.support.procfs import FakeHost

    return FakeHost(tmp_path, monkeypatch)
