"""Whether an exercise that prints only its answer is worth paying a model to solve."""

import re

from gates.equivalence import is_checkable
from gates.text.pictures import ASKS_FOR_PICTURE
from gates.verdicts import Fault, problem_text, verdict
from schemas.chain import Verdict
from schemas.document import Document

_TRIG = r"\\(?:sin|cos|tan|sec|csc|cot)"

# A subject is a list of cues that must all be present. Words such as "radius", "force" and "slope"
# are no cues: they mostly name a number to put into a formula. Supply is scarcer than money, so a
# doubtful subject is in.
_OVER_A_FIGURE = {
    "forces": [
        r"\b(?:tension|friction|torque|inclined?|ramp|pulley|rope|cable|ladder|hinge|pivot|banked"
        r"|elevator|scale read|suspended|hang(?:s|ing)|(?:normal|net|buoyant) force|free-body"
        r"|seesaw|plank|equilibrant|resultant|forces|pendulum|centripetal)s?\b"
    ],
    "fields": [
        r"\b(?:charges|wires|(?:point|line|surface) charge|charged|charge density|dipole|flux"
        r"|loop|coil)s?\b",
        r"\b(?:electric|magnetic) (?:field|flux)|\b(?:force|potential)\b",
    ],
    "induction": [r"\bmagnet", r"clockwise|direction|\b(?:rails|rod|loop)\b"],
    "circuits": [
        r"\b(?:circuit|(?:resistor|capacitor|bulb|cell|batterie)s)\b",
        r"series|parallel|equivalent|kirchhoff|each resistor",
    ],
    "irregular shapes": [r"\birregular|\bshaded (?:area|region)", r"\barea|perimeter"],
}
"""Subjects where the solver adds to a figure that is given: forces, fields, cuts."""
_SUBJECTS = _OVER_A_FIGURE | {
    "plane figures": [
        r"\b(?:triang(?:le|ular)|rectang(?:le|ular)|trapezoid|parallelogram|polygon|quadrilateral"
        r"|(?:pent|hex|oct)agon|diagonal|hypotenuse|perimeter|inscribed|chord|subtend|shadow|fence"
        r"|fencing|guy wire|midpoint|ferris wheel|related.rate|parallelepiped|pyramid|cone)s?\b"
        r"(?! coordinate| form| equation)|trigonometric substitution"
    ],
    "solving triangles": [
        r"law of (?:co)?sines|(?:\\alpha|\\beta|\\gamma|\b[ABC]) = [\d.]+\^\\circ"
    ],
    "directions": [
        r"\b(?:bearing|heading|angle of (?:elevation|depression)|(?:up|down)stream"
        r"|(?:head|tail)wind|(?:north|south)(?:east|west|ward)?|opposite directions?"
        r"|toward each other|catch(?:es)? up"
        r"|(?:above|below|to|with|from) the (?:horizontal|vertical)|horizontally|projectile"
        r"|colli(?:des?|sion)|center of mass|altitude|angular momentum|approaching|thrown|cliff)\b"
    ],
    "angles in a scene": [
        r"(?<!half-)(?<!double-)\bangle[ds]?\b",
        r"\d ?(?:[ck]?m|ft|feet)\b|vector",
    ],
    "journeys": [
        r"\b(?:miles|mph|km/h)\b",
        r"\b(?:apart|meet|current|wind|faster|slower|uphill)\b",
    ],
    "regions": [
        r"\b(?:bounded|enclosed|revolv|rotated (?:about|around)|centroid|lamina|tetrahedron|octant)"
        r"|\b(?:region|area|solid|volume)\b[^.]{0,40}\b(?:between|under|inside|outside|above|below)"
        r"|common interior|\bpetal|with vertices|green.s theorem|riemann sum|slicing|cross.sections"
        r"|(?:chang|revers)\w+ the order of integration|(?:cylindrical|spherical) coordinates"
        r"|\\ii+nt_[DE]"
    ],
    "absolute values": [r"\\int_[^$]*\||\|[^$]*\| ?(?:[<>]|\\[lg]e)", "solve|evaluate"],
    "rays": [
        r"\b(?:lens|mirror|prism|eyepiece|slit|grating|film|polariz\w+|refraction|refracted)(?:e?s)?\b",
        r"\b(?:image|placed|angle|incident|fringe|thickness|axis|axes|apart|screen)s?\b",
    ],
    "standing waves": [r"\b(?:overtone|antinode|standing wave|harmonics|resonan\w+ length)s?\b"],
    "energy levels": [r"balmer|lyman|paschen|energy.level|transitions?\b.*\bstates?\b"],
    "cycles": [r"isobaric|isochoric|\bcycle\b", r"\bgas\b"],
    "unit circle": [
        r"reference angle|coterminal|quadrant|terminal side|\bto polar|\bpolar (?:form|coordinates)"
        rf"|{_TRIG}(?:\^\{{-1\}})?(?:\\left)?\(? ?{_TRIG}\^\{{-1\}}"
        rf"|{_TRIG}\^\{{-1\}}(?:\\left)?\({_TRIG}"
    ],
    "angles past the first quadrant": [
        rf"{_TRIG}(?:\\left)?[( ]?(?:-?\\frac\{{-?\d+\\pi|-?\d{{3}}\^\\circ)",
        r"exact value|evaluate",
    ],
    "angles in an interval": [_TRIG, r"\\pi|\^\\circ", r"\b(?:interval|solutions|solve)\b"],
    "sign charts": [
        r"inequalit|interval notation",
        r"[<>]|\\[lg]e",
        r"\^2|quadratic|\}\{[^}]*[a-z]",
    ],
    "compound inequalities": [
        r"(?:[<>]|\\[lg]e)[^.\n]*\b(?:and|or)\b[^.\n]*(?:[<>]|\\[lg]e)",
        "solve",
    ],
    "shapes of graphs": [
        r"\b(?:domain,? (?:and )?range|concav|inflection|local (?:extrem|m[ai][xn]im))"
        r"|\bintervals?\b[^.]*\b(?:in|de)creasing|\bby graphing|graphically|number line|venn"
        r"|(?:graph|sketch)[^.]*\b(?:polar|parabola|circle|piecewise|transformations|shade|period)"
        r"|graphical evidence|\border each\b"
    ],
    "conics": [
        r"ellip[st]|hyperbol[ai]c?\b|parabol|whispering",
        r"\bfoc(?:us|i)\b|directrix|arch|high|wide",
    ],
}


def prospects(document: Document, keep_unverified: bool) -> Verdict:
    return verdict("exercise", _poor_prospect(document, keep_unverified))


def _poor_prospect(document: Document, keep_unverified: bool) -> Fault | None:
    checkable = bool(document.answer and is_checkable(document.answer))
    asked = ASKS_FOR_PICTURE.search(problem_text(document))
    if not checkable and _has_figure(document, "solution") and (asked or not document.answer):
        return Fault("picture-answer", "the book's answer is a picture, which cannot be checked")
    if subject(document) is None:
        return Fault("no-picture", "nothing in the exercise suggests that a picture would help")
    if not (checkable or keep_unverified):
        reason = "the book's answer cannot be checked; exercises.keep_unverified admits it"
        return Fault("unverified", reason)
    return None


def subject(document: Document) -> str | None:
    """What a solver would draw for this exercise, if anything."""
    problem = problem_text(document)
    subjects = _OVER_A_FIGURE if _has_figure(document, "problem") else _SUBJECTS
    for name, cues in subjects.items():
        if all(re.search(cue, problem, re.IGNORECASE) for cue in cues):
            return name
    return None


def _has_figure(document: Document, part: str) -> bool:
    return any(block.figure and block.part == part for block in document.blocks)
