import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

# Spinning threads starve a llama-server that shares the machine's few cores.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")
# Hypothesis also draws the literals of whichever of our modules are loaded, so its examples would
# depend on the tests that ran before. It has no setting for that.
providers.is_local_module_file = lambda path: False


@pytest.fixture(scope="session")
def books():
    """Five real OpenStax repositories, which are not part of the project."""
    folder = os.environ.get("INTERLEAVE_TEST_DATA")
    if not folder or not Path(folder, "openstax").is_dir():
        pytest.skip("INTERLEAVE_TEST_DATA holds no openstax folder")
    return Path(folder, "openstax")
