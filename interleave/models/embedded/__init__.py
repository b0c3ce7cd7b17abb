"""Models that run in this process. `chat`, `scorer` and `worker` import without torch."""

import os

# By default torch's threads spin while they wait for each other, which makes a model many times
# slower as soon as another program uses a core. OpenMP reads this when torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
