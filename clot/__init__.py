"""Mid-training, and Creative Leap-of-Thought tuning, inference and evaluation."""

import lazy_loader

# The stub beside this file lists the API. Each part loads on first use, for a quick start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
