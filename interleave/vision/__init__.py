"""The picture stage: proves that figures are real, and has a vision model read them."""

from interleave.vision.looking import look, picture_of
from interleave.vision.pixels import PictureError, open_picture
from interleave.vision.verifying import hashed, verified

__all__ = ["PictureError", "hashed", "look", "open_picture", "picture_of", "verified"]
