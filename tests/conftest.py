import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def books():
    """Five real OpenStax repositories, which are not part of the project."""
    folder = os.environ.get("INTERLEAVE_TEST_DATA")
    if not folder or not Path(folder, "openstax").is_dir():
        pytest.skip("INTERLEAVE_TEST_DATA holds no openstax folder")
    return Path(folder, "openstax")
