"""Macros: how each kind of definition is read, and how a use of one is filled in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sources.arxiv.faults import PaperError
from sources.arxiv.latex.lexer import spell
from sources.arxiv.latex.stream import Stream

_MAX_TOKENS = 2_000_000
TRUE, FALSE, NO_VALUE = "\\BooleanTrue", "\\BooleanFalse", "\\NoValue"
UNEXPANDED = "\\!!"
"""In place of a command's backslash: the command itself, whatever its name has come to mean."""


class Parameter(NamedTuple):
    kind: str
    """xparse's letters `m`, `o`, `s`, `u`, `d` and `g`; `L` is a length, which is dropped."""
    tokens: tuple[str, ...] = ()
    """The default, the delimiters, or the sign to test for."""


@dataclass(frozen=True, slots=True)
class Macro:
    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: str = ""
    """A sign that must follow the name, as in `\\def\\etal/{...}`."""

    def filled(self, stream: Stream) -> list[str]:
        if self.prefix:
            stream.take(self.prefix)
        arguments = [_argument(each, stream) for each in self.parameters]
        tokens: list[str] = []
        for token in self.body:
            if token[0] != "#":
                tokens.append(token)
            elif token[1:2] == "#":
                tokens.append(token[1:])
            elif token[1:] and 0 < int(token[1:]) <= len(arguments):
                tokens += arguments[int(token[1:]) - 1]
                if len(tokens) > _MAX_TOKENS:
                    raise PaperError("its macros expand without end")
        return tokens


def _argument(parameter: Parameter, stream: Stream) -> list[str]:
    match parameter.kind:
        case "m":
            return stream.argument()
        case "o":
            given = stream.optional()
            return list(parameter.tokens) if given is None else given
        case "d":
            return stream.optional(*parameter.tokens) or [NO_VALUE]
        case "g":
            return stream.argument() if stream.peek() == "{" else [NO_VALUE]
        case "s":
            return [TRUE if stream.take(parameter.tokens[0]) else FALSE]
        case "u":
            return stream.until(parameter.tokens[0])
    stream.skip_length()
    return []


def signature(tokens: list[str]) -> tuple[Parameter, ...]:
    """Reads an xparse argument specification, such as `s O{default} m`."""
    stream, parameters = Stream(tokens), []
    while letter := stream.single():
        if letter in ("m", "v", "g", "L"):
            parameters.append(Parameter(letter.replace("v", "m")))
        elif letter in ("o", "O"):
            default = stream.argument() if letter == "O" else [NO_VALUE]
            parameters.append(Parameter("o", tuple(default)))
        elif letter in ("s", "t"):
            parameters.append(Parameter("s", ("*" if letter == "s" else stream.single() or "*",)))
        elif letter in ("d", "r", "D", "R"):
            parameters.append(Parameter("d", (stream.single() or "(", stream.single() or ")")))
            if letter.isupper():
                stream.argument()
    return tuple(parameters)


Definitions = Iterator[tuple[str, Macro]]
"""Environments are defined under the names of their tokens, `\\begin{name}` and `\\end{name}`."""


def _name(stream: Stream) -> str:
    stream.take("*")
    return spell(stream.argument())


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    count = spell(stream.optional() or [])
    parameters = [Parameter("m")] * (int(count[0]) if count.isdecimal() else 0)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("o", tuple(default))
    return tuple(parameters)


def _specified(stream: Stream) -> tuple[Parameter, ...]:
    return signature(stream.argument())


def _command(read: Callable[[Stream], tuple[Parameter, ...]]) -> Callable[[Stream], Definitions]:
    def define(stream: Stream) -> Definitions:
        name, parameters = _name(stream), read(stream)
        yield name, Macro(tuple(stream.argument()), parameters)

    return define


def _environment(
    read: Callable[[Stream], tuple[Parameter, ...]],
) -> Callable[[Stream], Definitions]:
    def define(stream: Stream) -> Definitions:
        name, parameters = _name(stream), read(stream)
        yield f"\\begin{{{name}}}", Macro(tuple(stream.argument()), parameters)
        yield f"\\end{{{name}}}", Macro(tuple(stream.argument()))

    return define


def _primitive(stream: Stream) -> Definitions:
    name, prefix = stream.single(), ""
    parameters: list[Parameter] = []
    for token in stream.until("{"):
        if token[0] == "#":
            parameters.append(Parameter("m"))
        elif not parameters:
            prefix = prefix or token.strip()
        elif parameters[-1].kind == "m":
            parameters[-1] = Parameter("u", (token.strip() or " ",))
    yield name, Macro(tuple(stream.until("}")), tuple(parameters), prefix)


def _operator(stream: Stream) -> Definitions:
    star = ["*"] if stream.take("*") else []
    yield _name(stream), Macro(("\\operatorname", *star, "{", *stream.argument(), "}"))


def _delimiters(stream: Stream) -> Definitions:
    name, left, right = _name(stream), stream.argument(), stream.argument()
    yield name, Macro(("\\left", *left, "#3", "\\right", *right), signature(["som"]))


def _alphabet(stream: Stream) -> Definitions:
    name = _name(stream)
    _, family, series, _ = (spell(stream.argument()) for _ in range(4))
    nearest = "\\mathbf" if series.startswith("b") else "\\mathsf" if "s" in family else "\\mathit"
    yield name, Macro((nearest,))


def _unit(stream: Stream) -> Definitions:
    stream.optional()
    yield _name(stream), Macro(tuple(stream.argument()))


def _acronym(stream: Stream) -> Definitions:
    stream.optional()
    key = _name(stream)
    short = stream.optional()
    short = stream.argument() if short is None else short
    yield f"\\acronym@{key}", Macro(tuple(short))


DEFINERS: dict[str, Callable[[Stream], Definitions]] = {
    f"\\{name}": define
    for names, define in (
        ("newcommand renewcommand providecommand", _command(_counted)),
        ("DeclareRobustCommand newrobustcmd", _command(_counted)),
        ("DeclareSIUnit", _unit),
        ("algnewcommand algrenewcommand", _command(_counted)),
        ("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand", _command(_specified)),
        ("ProvideDocumentCommand NewExpandableDocumentCommand", _command(_specified)),
        ("newenvironment renewenvironment", _environment(_counted)),
        ("NewDocumentEnvironment RenewDocumentEnvironment", _environment(_specified)),
        ("def gdef edef xdef", _primitive),
        ("DeclareMathOperator", _operator),
        ("DeclarePairedDelimiter", _delimiters),
        ("DeclareMathAlphabet", _alphabet),
        ("newacronym", _acronym),
    )
    for name in names.split()
}
