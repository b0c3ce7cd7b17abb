"""The picture stage: proves that figures are real, and has a vision model read them."""

from interleave.seeing.looking import look
from interleave.seeing.pixels import PictureError, open_picture
from interleave.seeing.verifying import hashed, verified

__all__ = ["PictureError", "hashed", "look", "open_picture", "verified"]
