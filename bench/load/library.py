"""Any number of distinct worked examples: copies of a shelf of books, each with other digits."""

import random
import shutil
import string
from copy import deepcopy
from itertools import count
from pathlib import Path

from lxml import etree

_CNXML = "{http://cnx.rice.edu/cnxml}"
_COLLECTION = """<col:collection xmlns:col="http://cnx.rice.edu/collxml"
xmlns:md="http://cnx.rice.edu/mdml"><col:metadata><md:title>Copy {copy}</md:title>
<md:license url="http://creativecommons.org/licenses/by/4.0/"/></col:metadata>
<col:content>{modules}</col:content></col:collection>"""


def write_library(shelf: Path, out: Path, examples: int) -> Path:
    originals = [root for root in _modules(shelf) if _examples(root)]
    (out / "collections").mkdir(parents=True)
    (out / "META-INF").mkdir()
    for shared in (*shelf.glob("**/modules"), *shelf.glob("**/media")):  # What the copies link to.
        shutil.copytree(shared, out / shared.name, dirs_exist_ok=True)
    listed = []
    for copy in count():
        digits = random.Random(copy).sample(string.digits[1:], 9)
        # Other digits make the sums false, so a copy must not claim that they hold.
        table = str.maketrans(f"{string.digits[1:]}=", "".join([*digits, "≠"])) if copy else {}
        names = []
        for number, original in enumerate(originals):
            if examples <= 0:
                break
            root = deepcopy(original)
            for surplus in _examples(root)[examples:]:
                surplus.getparent().remove(surplus)
            examples -= len(_examples(root))
            for element in root.iter():
                element.text = element.text and element.text.translate(table)
                element.tail = element.tail and element.tail.translate(table)
            root.find(f"{_CNXML}title").text += f" {copy}"
            names.append(name := f"m{copy}x{number}")
            (out / "modules" / name).mkdir(parents=True)
            (out / "modules" / name / "index.cnxml").write_bytes(etree.tostring(root))
        modules = "".join(f'<col:module document="{name}"/>' for name in names)
        collection = _COLLECTION.format(copy=copy, modules=modules)
        (out / "collections" / f"{copy}.collection.xml").write_text(collection)
        listed.append(f'<book slug="copy-{copy}" href="../collections/{copy}.collection.xml"/>')
        if examples <= 0:
            break
    (out / "META-INF" / "books.xml").write_text(f"<container>{''.join(listed)}</container>")
    return out


def _modules(shelf: Path):
    parser = etree.XMLParser(remove_comments=True, remove_pis=True)
    for path in sorted(shelf.glob("**/modules/*/index.cnxml")):
        root = etree.parse(path, parser).getroot()
        for exercise in [*root.iter(f"{_CNXML}exercise")]:
            if next(exercise.iterancestors(f"{_CNXML}example"), None) is None:
                exercise.getparent().remove(exercise)
        yield root


def _examples(root) -> list:
    return [*root.iter(f"{_CNXML}example")]
