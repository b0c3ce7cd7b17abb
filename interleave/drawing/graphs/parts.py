"""The strokes and labels of a node, an edge and a cluster, once each has its place."""

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from interleave.drawing.graphs import looks
from interleave.drawing.graphs.layout import Placed
from interleave.drawing.graphs.primitives import (
    FAINT,
    INK,
    MUTED,
    NODE_FILL,
    NODE_LINE,
    SMALL,
    Label,
    Part,
    Stroke,
    bounds,
    box_at,
    measure,
    middle_of,
    rectangle,
    size_of,
)
from schemas.diagrams.network import Attributes, Edge, Group


def node_part(name: str, attributes: Attributes, placed: Placed) -> Part:
    shape, stated = looks.shape_of(attributes), looks.fill_of(attributes)
    line = looks.colour_of(attributes, "color") or (
        INK if stated or shape == "point" else NODE_LINE
    )
    fill = stated or (line if shape == "point" else NODE_FILL)
    ink = "white" if looks.is_dark(fill) else INK
    if shape == "record":
        boxes = _cell_boxes(attributes, placed)
        strokes = [Stroke(rectangle(box, 0), line, fill) for _, box in boxes]
        labels = [Label(text, middle_of(box), colour=ink) for text, box in boxes]
    else:
        dashed = looks.is_dashed(attributes)
        strokes = [
            Stroke(path, line, None if place else fill, dashed)
            for place, path in enumerate(placed.paths)
        ]
        labels = [Label(looks.node_label(name, attributes), placed.position, colour=ink)]
    if note := attributes.get("xlabel"):
        corner = bounds(outline_of(name, attributes, placed))
        width, height = measure(note, SMALL)
        spot = np.array([corner.x1 + width / 2, corner.y0 - height / 2 + 2])
        labels.append(Label(note, spot, SMALL, MUTED, is_loose=True))
    return Part(
        frozenset([name]), tuple(strokes), tuple(each for each in labels if each.text), True
    )


def outline_of(name: str, attributes: Attributes, placed: Placed) -> Path:
    if looks.shape_of(attributes) == "record":
        return rectangle(Bbox.union([box for _, box in _cell_boxes(attributes, placed)]), 0)
    if not placed.paths:
        size = measure(looks.node_label(name, attributes))
        return rectangle(box_at(placed.position, size).padded(4), 0)
    return max(placed.paths, key=lambda path: size_of(bounds(path)).prod())


def _cell_boxes(attributes: Attributes, placed: Placed) -> list[tuple[str, Bbox]]:
    cells, is_column = looks.cells(attributes)
    along = np.array([not is_column, is_column])
    sizes = np.array([cell.size for cell in cells]) + 1
    centres = placed.position + (sizes.cumsum(axis=0) - sizes / 2 - sizes.sum(axis=0) / 2) * along
    return [(c.text, box_at(at, size)) for c, at, size in zip(cells, centres, sizes, strict=True)]


def edge_part(edge: Edge, placed: Placed) -> Part:
    line = looks.colour_of(edge.attributes, "color") or INK
    dashed, bold = looks.is_dashed(edge.attributes), "bold" in edge.attributes.get("style", "")
    strokes = [Stroke(path, line, None, dashed, 2.2 if bold else 1.1) for path in placed.paths]
    strokes += [Stroke(path, line, line if filled else "white") for path, filled in placed.heads]
    text = looks.edge_label(edge)
    labels = (Label(text, placed.position, SMALL, is_loose=True),) if text else ()
    return Part(edge.names, tuple(strokes), labels)


def cluster_part(group: Group, box: Bbox) -> Part:
    stated = group.attributes
    line = looks.colour_of(stated, "color") or MUTED
    fill = looks.colour_of(stated, "bgcolor") or looks.fill_of(stated)
    fill = fill if fill and not looks.is_dark(fill) else FAINT
    stroke = Stroke(rectangle(box, 8), line, fill, looks.is_dashed(stated), 0.8)
    text = stated.get("label", "")
    spot = box.min + np.array(measure(text, SMALL)) / 2 + (9, 5)
    labels = (Label(text, spot, SMALL, MUTED, is_loose=True),) if text else ()
    return Part(frozenset([group.name]), (stroke,), labels)
