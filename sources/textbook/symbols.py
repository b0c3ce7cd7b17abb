"""The LaTeX for single characters, limited to commands that KaTeX knows."""

from typing import NamedTuple

from sources.textbook.atoms import (
    BAR,
    BINARY,
    CLOSE,
    COMMA,
    END_COMMAND,
    FUNCTION,
    OPEN,
    RELATION,
    SCRIPT,
    SIGN,
    SPACE,
    STOP,
    SYMBOL,
    WIDE,
    Atom,
    command,
)


def _table(entries: str) -> dict[str, str]:
    """Reads pairs of words: some characters, then the LaTeX that they all share."""
    words = entries.split()
    return {
        character: tex + END_COMMAND if tex[0] == "\\" and tex[-1].isalpha() else tex
        for characters, tex in zip(words[::2], words[1::2], strict=True)
        for character in characters
    }


GREEK = _table(r"""
    α \alpha  β \beta  γ \gamma  δ \delta  ε \varepsilon  ϵ \epsilon  ζ \zeta  η \eta  θ \theta
    ϑ \vartheta  ι \iota  κ \kappa  ϰ \varkappa  λ \lambda  μµ \mu  ν \nu  ξ \xi  ο o  π \pi
    ϖ \varpi  ρ \rho  ϱ \varrho  σ \sigma  ς \varsigma  τ \tau  υ \upsilon  φ \varphi  ϕ \phi
    χ \chi  ψ \psi  ω \omega  Γ \Gamma  Δ∆ \Delta  ΘƟϴ \Theta  Λ \Lambda  Ξ \Xi  Π \Pi  Σ \Sigma
    Υϒ \Upsilon  Φ \Phi  Ψ \Psi  Ω \Omega  Α A  Β B  Ε E  Ζ Z  Η H  Ι I  Κ K  Μ M  Ν N  Ο O  Ρ P
    Τ T  Χ X
""")

_BY_KIND = {
    SYMBOL: GREEK
    | _table(r"""
        ∞ \infty  ∂ \partial  ∇ \nabla  ℏħ \hbar  ℓ \ell  ∅⌀ \emptyset  ℵ \aleph  ℘ \wp  ℜ \Re
        ℑ \Im  ℎ h  ∠ \angle  ∡⦜ \measuredangle  ∢ \sphericalangle  △▵ \triangle  ▽ \triangledown
        □◻☐▢ \square  ■◼ \blacksquare  ▲ \blacktriangle  ◊◇ \Diamond  ○◯ \bigcirc  ★ \bigstar
        ♠ \spadesuit  ♣ \clubsuit  ♥♡ \heartsuit  ♦♢ \diamondsuit  ♭ \flat  ♯ \sharp  ♮ \natural
        ✓✔ \checkmark  … \ldots  ⋯ \cdots  ⋮ \vdots  ⋱ \ddots  ∀ \forall  ∃ \exists  ∄ \nexists
        ¬ \neg  ⊤ \top  † \dagger  ‡ \ddagger  √ \surd  ℧ \mho  ı \imath  ȷ \jmath  £ \pounds
        ¥ \yen  § \S  $ \$  % \%  & \&  # \#  _ \_  \ \backslash  /⁄∕ /  ! !  ? ?  @ @
        ¢ \text{¢}  ˆ \hat{}  ¯‾ \bar{}  ☉ \odot  ↑ \uparrow  ↓ \downarrow
    """),
    SIGN: _table("+ +  -−–—‒‐‑\x96 -  ± \\pm  ∓ \\mp"),
    BINARY: _table(r"""
        ×✕⨯ \times  ·⋅∙ \cdot  • \bullet  ÷ \div  *∗ *  ∘◦ \circ  ∪ \cup  ∩ \cap  ∧ \wedge  ∨ \vee
        ⊕ \oplus  ⊖ \ominus  ⊗ \otimes  ⊙ \odot  ∖ \setminus  ⋆ \star  ⋄ \diamond  ⊻ \veebar
    """),
    RELATION: _table(r"""
        = =  < <  > >  :∶ :  ≤⩽≦ \le  ≥⩾≧ \ge  ≠ \ne  ≈ \approx  ≡ \equiv  ≅ \cong  ≃ \simeq
        ∼~˜ \sim  ∝ \propto  ≪ \ll  ≫ \gg  ≲ \lesssim  ≳ \gtrsim  ≮ \nless  ≯ \ngtr  ≰ \nleq
        ≱ \ngeq  ≢ \not\equiv  ≉ \not\approx  ≇ \ncong  ≁ \nsim  ≐ \doteq  ≔ :=  ≜ \triangleq
        ≟ \overset{?}{=}  ≺ \prec  ≻ \succ  ∈∊ \in  ∉ \notin  ∋ \ni  ⊂ \subset  ⊃ \supset
        ⊆ \subseteq  ⊇ \supseteq  ⊄ \not\subset  ⊈ \nsubseteq  ⊊ \subsetneq  ⊥⟂ \perp
        ∦ \nparallel  ∤ \nmid  ⊢ \vdash  ⊨ \models  ∴ \therefore  ∵ \because  → \to  ← \leftarrow
        ↔ \leftrightarrow  ⇒ \Rightarrow  ⇐ \Leftarrow  ⇔ \Leftrightarrow  ⟶ \longrightarrow
        ⟵ \longleftarrow  ⟷ \longleftrightarrow  ⟹ \Longrightarrow  ⟸ \Longleftarrow
        ⟺ \Longleftrightarrow  ↦ \mapsto  ⇌⥂⥄ \rightleftharpoons  ⇋ \leftrightharpoons
        ⇄ \rightleftarrows  ⇆ \leftrightarrows  ⇀ \rightharpoonup  ↛ \nrightarrow  ⇏ \nRightarrow
        ↗ \nearrow  ↘ \searrow  ↙ \swarrow  ↖ \nwarrow  ↕ \updownarrow  ⇑ \Uparrow  ⇓ \Downarrow
    """),
    OPEN: _table("( (  [ [  { \\{  ⟨\u2329\u3008 \\langle  ⌊ \\lfloor  ⌈ \\lceil"),
    CLOSE: _table(") )  ] ]  } \\}  ⟩\u232a\u3009 \\rangle  ⌋ \\rfloor  ⌉ \\rceil"),
    BAR: _table(r"|∣│ |  ‖∥ǁ \|"),
    COMMA: _table(", ,  ; ;"),
    STOP: _table(". ."),
}
_LARGE_OPERATORS = _table(r"""
    ∫ \int  ∬ \iint  ∭ \iiint  ∮ \oint  ∯ \oiint  ∰ \oiiint  ∑ \sum  ∏ \prod  ∐ \coprod
    ⋃ \bigcup  ⋂ \bigcap  ⋀ \bigwedge  ⋁ \bigvee  ⨁ \bigoplus  ⨂ \bigotimes
""")
DEGREE = "^" + command("circ")
_RAISED = _table("′'’´ '  ″ ''  ‴ '''  ⁗ ''''") | dict.fromkeys("°º˚", DEGREE)

ATOMS = (
    {c: Atom(kind, tex) for kind, table in _BY_KIND.items() for c, tex in table.items()}
    | {c: Atom(FUNCTION, tex, tall=True) for c, tex in _LARGE_OPERATORS.items()}
    | {c: Atom(SCRIPT, "", scripts=tex, raised=True) for c, tex in _RAISED.items()}
    | {c: Atom(SPACE, "", width=WIDE) for c in "\u2001\u2003\u3000"}
)

HYPHEN = ATOMS["-"]

# Inside \text. A dollar sign is escaped too, so that no formula can end early.
TEXT_ESCAPES = str.maketrans(
    {c: "\\" + c for c in "$%&#_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)

# Names with a command of their own, and names that need \operatorname.
FUNCTIONS = {
    name: command(name)
    for name in """sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan log ln lg exp
        lim liminf limsup max min sup inf det dim gcd ker arg deg Pr""".split()  # noqa: SIM905
} | {
    name: f"\\operatorname{{{name}}}"
    for name in """sech csch arccot arcsec arccsc arcsinh arccosh arctanh cis curl div grad sgn
        lcm erf""".split()  # noqa: SIM905
}


class Accent(NamedTuple):
    """The command for a mark on one symbol, and for the same mark across several."""

    narrow: str
    wide: str


OVER_ACCENTS = {
    mark: Accent(*names)
    for marks, names in {
        "→⟶⇀\u20d7\u20d1": ("vec", "overrightarrow"),
        "←⟵\u20d6": ("overleftarrow", "overleftarrow"),
        "↔⟷\u20e1": ("overleftrightarrow", "overleftrightarrow"),
        "^ˆ∧\u0302": ("hat", "widehat"),
        "¯‾ˉ-−–—―_\u0304\u0305": ("bar", "overline"),
        "~˜∼\u0303": ("tilde", "widetilde"),
        ".˙·⋅•\u0307": ("dot", "dot"),
        "¨\u0308": ("ddot", "ddot"),
        "ˇ\u030c": ("check", "widecheck"),
        "˘\u0306": ("breve", "breve"),
        "⏞︷": ("overbrace", "overbrace"),
    }.items()
    for mark in marks
} | {"..": Accent("ddot", "ddot")}
UNDER_ACCENTS = {
    mark: Accent(name, name)
    for marks, name in {
        "_¯‾-−–—―\u0332": "underline",
        "⏟︸⎵": "underbrace",
        "→": "underrightarrow",
        "←": "underleftarrow",
    }.items()
    for mark in marks
}

FONTS = {
    "bold": "mathbf",
    "bold-italic": "boldsymbol",
    "double-struck": "mathbb",
    "script": "mathcal",
    "bold-script": "mathcal",
    "fraktur": "mathfrak",
    "bold-fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "monospace": "mathtt",
}
