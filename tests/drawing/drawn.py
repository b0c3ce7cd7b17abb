"""Short ways to write a spec and to look at its pixels."""

import json
from io import BytesIO

import numpy as np
from PIL import Image

from interleave.drawing import draw


def diagram(*marks, **fields):
    return {"kind": "diagram", "marks": marks, **fields}


def plot(*marks, **fields):
    return {"kind": "plot", "x": [-5, 5], "y": [-5, 5], "marks": marks, **fields}


def png(spec, chain="", earlier=()):
    return draw(json.dumps(spec), chain, earlier)


def pixels(data):
    return np.asarray(Image.open(BytesIO(data)).convert("RGB")).astype(int)


def coloured(image, channel):
    """Where red (0) or blue (2) ink is. Shading is too pale to count."""
    return image[..., channel] - image[..., 2 - channel] > 90
