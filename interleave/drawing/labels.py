"""Whether a spec's labels speak of the chain. A weak model copies those of its examples."""

import re
from collections.abc import Iterator, Sequence

from gates.text.words import terms, words
from interleave.drawing import Earlier, SpecError, parse_spec
from interleave.drawing.graphs import GraphSpec, graph_labels

_SHOWN = ("label", "labels", "sides", "text")
_FUNCTIONS = {"sin": "sine", "cos": "cosine", "tan": "tangent", "log": "logarithm"}


def check_labels(spec_json: str, chain_text: str, earlier: Sequence[Earlier]) -> None:
    spec = parse_spec(spec_json)
    if isinstance(spec, GraphSpec):
        shown = " ; ".join(graph_labels(spec, earlier_graphs(earlier)))
    else:
        shown = " ; ".join(_labels(spec.model_dump()))
    said = set(words(chain_text))
    for name, spoken in _FUNCTIONS.items():
        if name in words(shown) and not said & {name, spoken}:
            raise SpecError(f"a label uses {name}, which the chain has not reached: leave it out")
    named = {term for term in terms(shown) if re.fullmatch(r"[a-z]{4,}|[\u3400-\u9fff]", term)}
    strange = named - terms(chain_text)
    if len(strange) > max(len(named) / 2, 2):
        some = ", ".join(sorted(strange)[:5])
        raise SpecError(f"most words in the labels are not the chain's ({some}): use its own")


def earlier_graphs(earlier: Sequence[Earlier]) -> list[GraphSpec]:
    specs = (parse_spec(each.spec) for each in earlier if each.spec)
    return [each for each in specs if isinstance(each, GraphSpec)]


def _labels(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _labels(inner, name)
    elif isinstance(value, tuple):
        for inner in value:
            yield from _labels(inner, key)
    elif isinstance(value, str) and key in _SHOWN:
        yield value
