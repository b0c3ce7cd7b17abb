"""What the worker processes do. Each job gives a PNG, or the fault that keeps it from one."""

from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from interleave.drawing import Earlier, SpecError, draw
from interleave.drawing.art import draw_art, is_art
from interleave.drawing.graphs import GraphSpec, draw_graph
from interleave.rendering.faults import Fault, cause_of
from interleave.rendering.figures import figure_image
from interleave.vision.formats import decode
from interleave.vision.pixels import LONGEST_SIDE
from schemas.document import REDRAWN, Figure
from schemas.pictures import to_png


def from_files(figure: Figure) -> bytes | Fault:
    image = figure_image(figure)
    return image if isinstance(image, Fault) else to_png(image)


def from_markup(markup: str) -> Earlier | None:
    """None if a model has to redraw it."""
    if markup.startswith(REDRAWN):
        return None
    spec = GraphSpec(kind="graph", source=markup)
    with suppress(SpecError):
        return Earlier(spec.model_dump_json(), to_png(draw_graph(spec, ())))
    with suppress(SpecError):
        return Earlier(None, to_png(draw_art(markup))) if is_art(markup) else None
    return None


def from_spec(spec: str, chain_text: str, earlier: Sequence[Earlier]) -> bytes | Fault:
    try:
        return draw(spec, chain_text, earlier)
    except SpecError as error:
        return Fault("spec/invalid", str(error))
    except (ArithmeticError, LookupError, ValueError, RecursionError) as error:
        # These follow from the spec, so another run would end the same way.
        return Fault("spec/invalid", f"it cannot be drawn ({cause_of(error)}): simplify it")


def from_own_specs(specs: Sequence[str], figure: Figure | None) -> list[bytes] | Fault:
    """The first spec is drawn on the figure, if there is one."""
    under = from_files(figure) if figure else None
    if isinstance(under, Fault):
        return under
    earlier: list[Earlier] = []
    for spec in specs:
        png = from_spec(spec, "", earlier or ([Earlier(None, under)] if under else []))
        if isinstance(png, Fault):
            return png
        earlier.append(Earlier(spec, png))
    return [each.png for each in earlier]


def from_scene(encoded: str) -> bytes | Fault:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "scene")
        try:
            path.write_bytes(b64decode(encoded))
            return to_png(decode(path, LONGEST_SIDE))
        except (MemoryError, ImportError):
            raise
        except Exception as error:
            return Fault("spec/scene", f"the image model's picture: {cause_of(error)}")
