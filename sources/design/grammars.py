"""What counts as a definition in each programming language."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from tree_sitter import Language, Parser, Query


@dataclass(frozen=True)
class _Grammar:
    package: str
    suffixes: tuple[str, ...]
    query: str
    """Captures a `@type` or a `@function`, with its `@name` and any `@owner` written in it.

    A `@field` is never brought in, but makes a function of the same name ambiguous.
    """
    function: str = "language"
    defining: str = r"(?<![\w.])(?<!->)([A-Za-z_]\w{2,})"
    """Finds every name that a file may define, so that the files that only use it go unparsed.

    In any language, a name after a dot or an arrow is a use.
    """


_GRAMMARS = (
    _Grammar(
        "tree_sitter_python",
        (".py",),
        """(class_definition name: (_) @name) @type
        (function_definition name: (_) @name) @function
        (class_definition
          (block (expression_statement (assignment left: (identifier) @name) @field)))""",
        defining=r"(?:\b(?:class|def)\s+|[:;\n][ \t]*+(?=\w+ *[:=]))(\w{3,})",
    ),
    _Grammar(
        "tree_sitter_go",
        (".go",),
        """(type_spec name: (_) @name) @type
        (function_declaration name: (_) @name) @function
        (field_declaration name: (_) @name) @field
        (method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner))
          name: (_) @name) @function""",
    ),
    _Grammar(
        "tree_sitter_rust",
        (".rs",),
        """[(struct_item name: (_) @name) (enum_item name: (_) @name) (trait_item name: (_) @name)
         (type_item name: (_) @name)] @type
        (function_item name: (_) @name) @function
        (field_declaration name: (_) @name) @field
        (impl_item type: (_) @name) @scope""",
        defining=r"\b(?:(?:struct|enum|trait|type|fn)\s+|(?=\w++\s*+:(?!:)))(\w{3,})",
    ),
    _Grammar(
        "tree_sitter_java",
        (".java",),
        """[(class_declaration name: (_) @name) (interface_declaration name: (_) @name)
         (enum_declaration name: (_) @name) (record_declaration name: (_) @name)] @type
        (method_declaration name: (_) @name) @function
        (field_declaration (variable_declarator name: (_) @name)) @field""",
    ),
    # C++'s grammar reads C's definitions too, and TSX's reads JavaScript's.
    _Grammar(
        "tree_sitter_cpp",
        (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh", ".cu"),
        """[(struct_specifier name: (_) @name body: (_)) (class_specifier name: (_) @name body: (_))
         (enum_specifier name: (_) @name body: (_))
         (type_definition type: (_ !name body: (_)) declarator: (type_identifier) @name)] @type
        (function_definition declarator: [(function_declarator declarator: (_) @name)
          (_ (function_declarator declarator: (_) @name))]) @function
        (field_declaration declarator: (field_identifier) @name) @field""",
    ),
    *(
        _Grammar(
            "tree_sitter_typescript",
            suffixes,
            """[(class_declaration name: (_) @name) (abstract_class_declaration name: (_) @name)
             (interface_declaration name: (_) @name) (enum_declaration name: (_) @name)
             (type_alias_declaration name: (_) @name)] @type
            [(function_declaration name: (_) @name) (method_definition name: (_) @name)
             (lexical_declaration (variable_declarator name: (_) @name value: (arrow_function)))
            ] @function
            (property_signature name: (_) @name) @field""",
            function,
        )
        for function, suffixes in (
            ("language_typescript", (".ts",)),
            ("language_tsx", (".tsx", ".js", ".jsx", ".mjs")),
        )
    ),
)
_BY_SUFFIX = {suffix: grammar for grammar in _GRAMMARS for suffix in grammar.suffixes}
SUFFIXES = frozenset(_BY_SUFFIX)


@cache
def grammar_for(suffix: str) -> tuple[Parser, Query]:
    grammar = _BY_SUFFIX[suffix]
    language = Language(getattr(import_module(grammar.package), grammar.function)())
    return Parser(language), Query(language, grammar.query)


def possibly_defined(text: str, suffix: str) -> set[str]:
    return set(re.findall(_BY_SUFFIX[suffix].defining, text, re.A))
