import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets that REPROREC_DATA names."""
    folder = os.environ.get("REPROREC_DATA", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set REPROREC_DATA to a folder of real data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_samples(real_data):
    """Real files of the kind that users bring, in `samples` beside the real data."""
    if not (real_data.parent / "samples").is_dir():
        pytest.skip("no samples folder beside REPROREC_DATA")
    return real_data.parent / "samples"
