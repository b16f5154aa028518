import os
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


@pytest.fixture(scope="session")
def data():
    """The folder of real image sets."""
    if not os.environ.get("VEINGATE_DATA"):
        pytest.skip("VEINGATE_DATA does not name a folder of real images")
    return Path(os.environ["VEINGATE_DATA"])
