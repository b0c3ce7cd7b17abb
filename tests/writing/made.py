"""Small documents, and a scripted model to take them through a run."""

import re
from collections import defaultdict

from PIL import Image, ImageDraw

import interleave
import sources
from interleave.writing.kinds import kind_of
from interleave.writing.replies import read_chain
from schemas.document import Block, Document, Figure
from tests.roles import accepting, role_of, text_of
from tests.servers import completion, mock_server

PROBLEM = "A ladder 5 m long stands 3 m from a wall. How high does it reach?"
SOUND = f"""[QUESTION] {PROBLEM}
[DECISION] I cannot tell which length is the hypotenuse, so I draw the wall and the ladder.
[IMAGE] A vertical wall meets level ground. The ladder, 5 m, leans from a point 3 m out.
[TEXT] The ladder faces the right angle, so $h^2 = 25 - 9 = 16$.
[TEXT] It reaches 4 m up the wall.
[ANSWER] 4 m"""
IN_WORDS = re.sub(r"(?s)\[DECISION\].*?(?=\[TEXT)", "[DECISION] One formula gives it.\n", SOUND)


def document(*blocks, **fields):
    blocks = blocks or (
        Block(kind="text", text=PROBLEM, part="problem"),
        Block(kind="text", text="By Pythagoras the height is 4 m.", part="solution"),
    )
    usual = {"id": "book:1", "source": "openstax", "section": "ladders", "licence": "CC-BY-4.0"}
    usual |= {"attribution": "A book", "origin": "book", "form": "example", "answer": "4 m"}
    return Document(**usual | fields, blocks=blocks)


def chain(reply=SOUND, source=None, language="en"):
    source = source or document()
    read = read_chain(reply, source, kind_of(source).figure_role)
    return read.model_copy(update={"language": language})


def pictured(folder, number, part):
    """A figure's block and the figure, with a real file."""
    picture = Image.new("RGB", (60 + number, 40), "white")
    ImageDraw.Draw(picture).line((0, 0, 50, 30), "black", 3)
    picture.save(file := folder / f"{number}.png")
    label = f"Figure {number}"
    figure = Figure(id=f"f{number}", label=label, files=(str(file),), description="A line.")
    return Block(kind="figure", text=label, part=part, figure=figure.id), figure


def pictures_in(request):
    content = request["messages"][-1]["content"]
    return 0 if isinstance(content, str) else len(content) - 1


def run(folder, monkeypatch, documents, settings=None, sees=True, **roles):
    """Each role is a reply, a list of them in turn, or a function of the request's words.

    Returns the report, the outcomes and each role's requests.
    """
    asked = defaultdict(list)
    roles = {"write": SOUND, "critic": accepting} | roles

    def handler(request):
        role = role_of(request).replace("other", "write")  # A test may bring its own prompt.
        asked[role].append(request)
        reply = roles[role]
        reply = reply[len(asked[role]) - 1] if isinstance(reply, list) else reply
        return completion(reply(text_of(request)) if callable(reply) else reply)

    monkeypatch.setattr(sources, "find", lambda settings: iter(documents))
    with mock_server(handler, sees=sees) as server:
        tables = {"writer": {"triage": "triage" in roles}, "gates": {"planted_faults": 0}}
        tables["model"] = {"name": server.model, "base_url": server.base_url}
        for name, table in (settings or {}).items():
            tables[name] = tables.get(name, {}) | table
        given = [{"kind": "openstax", "location": str(folder / "book")}]
        (folder / ".finished.json").unlink(missing_ok=True)
        report = interleave.run(interleave.Recipe(sources=given, **tables), folder)
    return report, list(interleave.outcomes(folder)), asked
