"""Follows `\\input` and expands macros, leaving one flat list of tokens."""

import posixpath
from collections.abc import Callable

from sources.arxiv.faults import PaperError
from sources.arxiv.folder import TEX_SUFFIXES, PaperFolder
from sources.arxiv.latex import quantities
from sources.arxiv.latex.conditionals import BRACED_TESTS, Conditionals, is_conditional
from sources.arxiv.latex.lexer import CODE, LITERAL, Lexer, commands, spell
from sources.arxiv.latex.macros import DEFINERS, UNEXPANDED, Macro
from sources.arxiv.latex.prelude import STRUCTURAL, package_macros, prelude
from sources.arxiv.latex.stream import Stream

_MAX_EXPANSIONS = 400_000
_MAX_CHARACTERS = 20_000_000
_MAX_INPUTS = 3_000
_MAX_NAME = 250
_MAX_PATHS = 100
_END_OF_FILE = "\\end of file"
_FROM_THE_ROOT = "import inputfrom includefrom"
_FROM_HERE = "subimport subinputfrom subincludefrom"
_SUBFILES = "subfile subfileinclude"


class Expander:
    def __init__(self, folder: PaperFolder, main: str, warnings: list[str]) -> None:
        self.macros = dict(prelude())
        self.graphics_paths: list[str] = []
        """The latest come first."""
        self.files: dict[str, list[str]] = {}
        """The tokens of each file that was read, as written."""
        self._folder, self._main, self._warnings = folder, main, warnings
        self._lexer = Lexer(map(folder.text, folder.with_suffix(*TEX_SUFFIXES, ".sty")))
        self._conditionals = Conditionals(self.macros, self.expand)
        self._open_files: list[tuple[str, str]] = []
        """Each with the folder that the names in it are relative to."""
        self._packages: set[str] = set()
        self._scopes: list[dict[str, Macro]] = []
        self._expansions = self._characters = self._inputs = 0
        handlers: dict[str, Callable[[str, Stream], str | None]] = {
            "begin end": self._environment,
            "input include verbatiminput": self._input,
            f"{_FROM_THE_ROOT} {_FROM_HERE} {_SUBFILES}": self._input,
            "IfFileExists": self._if_exists,
            "graphicspath": self._graphics_path,
            "includegraphics": self._picture,
            "documentclass usepackage RequirePackage": self._package,
            "let": self._let,
            "csname acronym@": self._named,
            "number@ list@ angle@": self._number,
            "unit@ spaced@": self._unit,
            "expandafter": self._expand_after,
            "else fi endinput": self._skip,
            "newif toggletrue togglefalse booltrue boolfalse settoggle setboolean": self._flag,
        }
        self._handlers = {name: f for names, f in handlers.items() for name in commands(names)}
        self._handlers |= dict.fromkeys(DEFINERS, self._definition)
        self._handlers |= dict.fromkeys(BRACED_TESTS, self._conditionals.choose)

    def paper(self) -> list[str]:
        return self.expand(self._file(self._main, posixpath.dirname(self._main)))

    @property
    def places(self) -> list[str]:
        """The folders that a name is looked for in at this point, the innermost import's first."""
        folders = (folder for _, folder in reversed(self._open_files))
        return list(dict.fromkeys([*folders, posixpath.dirname(self._main)]))

    @property
    def picture_places(self) -> list[str]:
        paths = ("", *self.graphics_paths)
        return [posixpath.join(place, path) for place in self.places for path in paths]

    def expand(self, tokens: list[str]) -> list[str]:
        stream, macros, handlers = Stream(tokens), self.macros, self._handlers
        stack = stream.stack
        done: list[str] = []
        while stack:
            token = stack.pop()
            if token[0] != "\\":
                if token == "{":
                    self._scopes.append({})
                elif token == "}":
                    self._leave_scope()
                done.append(token)
            elif token in handlers:
                if result := handlers[token](token, stream):
                    done.append(result)
                    if result == "\\end{document}" and len(self._open_files) < 2:
                        break
            elif token in macros:
                self._use(token, stream)
            elif token == _END_OF_FILE:
                del self._open_files[-1:]
            elif is_conditional(token):
                self._conditionals.enter(token, stream)
            else:
                done.append(token.replace(UNEXPANDED, "\\"))
        return done

    def _use(self, name: str, stream: Stream) -> None:
        tokens = self.macros[name].filled(stream)
        self._expansions += 1
        self._characters += sum(map(len, tokens))
        if self._expansions > _MAX_EXPANSIONS or self._characters > _MAX_CHARACTERS:
            raise PaperError(f"its macros expand without end, at {name}")
        stream.push(tokens)

    def _leave_scope(self) -> None:
        if self._scopes:
            self.macros.update(self._scopes.pop())

    def _define(self, name: str, macro: Macro, local: bool = True) -> None:
        if name in STRUCTURAL or not name.startswith("\\"):
            return
        # A new name outlives its group, since the group may be an unknown command's argument.
        if local and self._scopes and name in self.macros:
            self._scopes[-1].setdefault(name, self.macros[name])
        self.macros[name] = macro

    def _definition(self, token: str, stream: Stream) -> None:
        for name, macro in DEFINERS[token](stream):
            own = self.macros.get(name, prelude().get(name)) is not prelude().get(name)
            if own and token.lower().startswith("\\provide"):
                continue
            if token in ("\\edef", "\\xdef"):
                macro = Macro(tuple(self.expand(list(macro.body))), macro.parameters)
            self._define(name, macro, local=token not in ("\\gdef", "\\xdef"))

    def _let(self, _: str, stream: Stream) -> None:
        name = stream.single()
        stream.take("=")
        target = stream.single() or "\\relax"
        if target in ("\\iftrue", "\\iffalse"):
            self._conditionals.flags[name] = target == "\\iftrue"
        elif target in self.macros:
            self._define(name, self.macros[target])
        elif target[0] != "\\" or target in self._handlers:
            self._define(name, Macro((target,)) if target != name else Macro(()))
        else:
            self._define(name, Macro((UNEXPANDED + target[1:],)))

    def _flag(self, token: str, stream: Stream) -> None:
        name = spell(stream.argument())
        if token == "\\newif":
            for value in ("true", "false"):
                self._define(f"\\{name[3:]}{value}", Macro(("\\let", name, f"\\if{value}")))
        else:
            setting = spell(stream.argument()) if token.startswith("\\set") else token
            self._conditionals.flags[f"\\if{name}"] = setting.endswith("true")

    def _skip(self, token: str, stream: Stream) -> None:
        if token == "\\else":
            self._conditionals.skip(stream)
        while token == "\\endinput" and stream.stack and stream.stack[-1] != _END_OF_FILE:
            stream.stack.pop()

    def _named(self, token: str, stream: Stream) -> None:
        if token == "\\csname":
            stream.push(["\\" + (self._spelled(stream.until("\\endcsname")) or "relax")])
        else:
            key = self._spelled(stream.argument())
            stream.push([token + key if token + key in self.macros else key.upper() or " "])

    def _number(self, token: str, stream: Stream) -> None:
        given = self.expand(stream.argument())
        if token == "\\angle@":
            written = quantities.angle(spell(given))
        else:
            items = spell(given).split(";") if token == "\\list@" else [spell(given)]
            written = quantities.listed([quantities.number(each.strip()) for each in items])
        is_plain = written == spell(given)
        stream.push(given if is_plain else self._lexer.tokens(f"\\ensuremath{{{written}}}"))

    def _unit(self, token: str, stream: Stream) -> None:
        def expands(name: str, inner: Stream) -> bool:
            if is_macro := name in self.macros:
                self._use(name, inner)
            return is_macro

        if written := quantities.unit(Stream(stream.argument()), expands):
            space = "\\," * (token == "\\spaced@" and not written.startswith("{}"))
            stream.push(self._lexer.tokens(space + quantities.upright(written)))

    def _expand_after(self, _: str, stream: Stream) -> None:
        held, token = stream.single(), stream.single()
        if token in ("\\csname", "\\expandafter", "\\else", "\\fi"):
            self._handlers[token](token, stream)
        elif token in self.macros:
            self._use(token, stream)
        elif token:
            stream.push([token])
        stream.push([held] if held else [])

    def _environment(self, token: str, stream: Stream) -> str | None:
        name = f"{token}{{{self._spelled(stream.argument())}}}"
        if name in self.macros:
            self._use(name, stream)
            return None
        if token == "\\begin":
            self._scopes.append({})
        else:
            self._leave_scope()
        return name

    def _input(self, token: str, stream: Stream) -> str | None:
        folder, places = self.places[0], self.places
        if token in commands(f"{_FROM_THE_ROOT} {_FROM_HERE}"):
            stream.take("*")
            start = folder if token in commands(_FROM_HERE) else posixpath.dirname(self._main)
            folder = posixpath.join(start, self._spelled(stream.argument()))
            places = [folder]
        name = self._spelled(stream.argument()) if stream.peek() == "{" else _bare_name(stream)
        file = self._folder.source(name.replace('"', ""), places)
        if file and token in commands(_SUBFILES):
            folder = posixpath.dirname(file)
        if file is None:
            self._warnings.append(f"the input file {name} is missing")
        elif token == "\\verbatiminput":
            return CODE + self._text(file)
        else:
            stream.push(self._file(file, folder))
        return None

    def _if_exists(self, _: str, stream: Stream) -> None:
        name, present, absent = (
            self._spelled(stream.argument()),
            stream.argument(),
            stream.argument(),
        )
        stream.push(present if self._folder.has(name, self.places) else absent)

    def _graphics_path(self, _: str, stream: Stream) -> None:
        given = Stream(self.expand(stream.argument()))
        paths = []
        while given.peek() == "{":
            paths.append(spell(given.argument()))
        self.graphics_paths = [*(paths or [spell(given.stack[::-1])]), *self.graphics_paths][
            :_MAX_PATHS
        ]

    def _picture(self, token: str, stream: Stream) -> str:
        """Names the file from the paper's root, since the same name may mean another later."""
        stream.take("*")
        options = stream.optional() or []
        stream.optional()
        name = self._spelled(stream.argument()).replace('"', "")
        name = name and (self._folder.picture_name(name, self.picture_places) or name)
        stream.push(["[", *options, "]", "{", LITERAL + name, "}"])
        return token

    def _package(self, token: str, stream: Stream) -> None:
        """Takes only the plain definitions from a style file. The rest is for a typesetter."""
        stream.optional()
        is_class = token == "\\documentclass"
        for name in self._spelled(stream.argument()).split(","):
            self.macros.update(package_macros(name.strip(), self._lexer))
            if is_class:
                continue
            file = self._folder.source(name.strip() + ".sty", self.places, suffix="")
            if file is None or file in self._packages:
                continue
            self._packages.add(file)
            style = Stream(self._lexer.tokens(self._text(file)))
            while style.stack:
                token = style.stack.pop()
                if token == "{":
                    style.until("}")
                for defined, macro in DEFINERS[token](style) if token in DEFINERS else ():
                    is_new = token == "\\newcommand" or defined not in prelude()
                    if is_new and _is_plain(defined, macro):
                        self._define(defined, macro)

    def _file(self, name: str, folder: str) -> list[str]:
        if any(name == each for each, _ in self._open_files):
            raise PaperError(f"{name} includes itself")
        self._open_files.append((name, folder))
        self.files[name] = self._lexer.tokens(self._text(name))
        return [*self.files[name], _END_OF_FILE]

    def _text(self, name: str) -> str:
        text = self._folder.text(name)
        self._inputs += 1
        self._characters += len(text)
        if self._inputs > _MAX_INPUTS or self._characters > _MAX_CHARACTERS:
            raise PaperError(f"it includes files without end, at {name}")
        return text

    def _spelled(self, tokens: list[str]) -> str:
        return spell(self.expand(tokens))


def _bare_name(stream: Stream) -> str:
    """Plain TeX's `\\input name` ends at a space."""
    name = ""
    while stream.stack and len(name) < _MAX_NAME and stream.stack[-1][0] not in "\\{} \t\n":
        name += stream.single()
    return spell([name])


def _is_plain(name: str, macro: Macro) -> bool:
    used = [token for token in macro.body if token[0] == "\\"]
    return not any(token == name or ("@" in token and token != "\\@") for token in used)
