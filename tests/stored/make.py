"""Makes this release's archives from the samples: `python -m tests.stored.make`.

Run it only before a release. The model's replies are model-written, and a mock server replays them.
"""

import csv
import json
import re
import shutil
import sqlite3
import tomllib
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import interleave
from tests.manual.replay import reply
from tests.rendering.runs import spec_reply
from tests.roles import accepting, role_of, text_of
from tests.servers import MODEL, completion, mock_server

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
# In place of the folder that an archive was made in.
GONE = "/gone"
# Caches and locks, and what only makes an archive large: pages, plots and the base's tokenizer.
LEFT_OUT = re.compile(
    r"(judged|parsed|replay)\.sqlite|\.finished\.json|.*\.lock|.*\.html|(loss|accuracy|calibration)\.png"
    r"|tokenizer.*\.json|chat_template\.jinja|training_args\.bin"
)

KITE = "A kite on a straight 50 m string is above a point 30 m from its flyer. How high is it?"
VARIANT = f"""[QUESTION] {KITE}
[DECISION] I cannot tell which length is the hypotenuse, so I draw the string and the ground.
[IMAGE] The kite's string, 50 m, rises from level ground. The height $h$ stands 30 m along it.
[TEXT] The string faces the right angle, so $h^2 = 2500 - 900 = 1600$.
[TEXT] The kite is 40 m up.
[ANSWER] 40 m"""
TRIANGLE = {
    "kind": "diagram",
    "points": ["A=0,0", "B=30,0", "C=30,40"],
    "marks": [
        {"line": ["A", "B"], "label": "30 m"},
        {"line": ["B", "C"], "label": "$h$"},
        {"line": ["A", "C"], "label": "50 m"},
    ],
}
ZOOM = 'I look closer.\n[IMAGE] draw({"on":1,"marks":["zoom 0,0 50,50"]})'


def answer(request):
    """The samples' replies, and those for one variant."""
    role, text = role_of(request), text_of(request)
    if role == "pose":
        return completion(f"[QUESTION] {KITE}")
    if "kite" not in text:
        return reply(request)
    if role == "other":
        return spec_reply(TRIANGLE)
    return completion({"write": VARIANT, "solve": "[ANSWER] 40 m"}.get(role) or accepting(text))


def zoom_and_guess(request):
    return completion("Answer: 47" if request["messages"][1:] else ZOOM)


def make_run(url):
    """Rendered and reviewed, with a chain that a rerun replaced."""
    recipe = {
        "sources": [
            {"kind": "openstax", "location": "samples/textbook"},
            {"kind": "design", "location": "samples/design"},
            {"kind": "tasks", "location": "search,die", "levels": [1, 2], "languages": ["en"]},
        ],
        "model": {"name": MODEL, "base_url": url, "input_price": 2, "output_price": 10},
        "variants": {"per_chain": 1},
        "shards": {"validation_share": 0.3},
    }
    for tasks in 17, 16:
        interleave.run(interleave.Recipe(**recipe, quotas={"variants": 1, "tasks": tasks}), "run")
    interleave.render("run")
    interleave.review_export("run", "sheet.csv", size=6)
    with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["verdict"] = "accept"
        if row["id"] == rows[0]["id"]:
            row |= {"verdict": "reject", "reason": "leak", "note": "To store a rejection."}
    with Path("sheet.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)
    interleave.review_import("run", "sheet.csv", reviewer="ann")
    interleave.review_summary("run")


def make_the_rest(url):
    interleave.export("run", "swift", "export", max_tokens=1500)
    with Path("chains.jsonl").open("w", encoding="utf-8") as file:
        text = VARIANT.replace("[QUESTION]", "[TEXT]").rpartition("\n")[0]
        print(json.dumps({"id": "kite", "text": text}), file=file)
    interleave.check("chains.jsonl", "verdicts.jsonl", model=MODEL, base_url=url)
    interleave.calibrate("run", "calibration", images=3)
    jokes = {"kind": "oogiri", "location": "samples/humour", "languages": ["en"], "tasks": ["T2T"]}
    interleave.prepare(interleave.Recipe(sources=[jokes], safety={"enabled": False}), "contests")
    with mock_server(zoom_and_guess) as server:
        evaluate("run", "evaluation", server.base_url)


def evaluate(run, out, url):
    settings = {"model": {"version": "1", "retries": 0}}
    return interleave.evaluate(
        run, MODEL, base_url=url, style="inline", limit=2, settings=settings, out=out
    )


def make_comparison():
    interleave.compare(
        "run",
        BASE,
        "comparison",
        controls=["answers"],
        ablations=(),
        limit=2,
        max_tokens=600,
        settings={"rank": 1, "targets": ["v_proj"], "warmup": 0},
        solving={"max_tokens": 4},
    )


def without_paths(file, root):
    """The file's bytes, with `GONE` for the folder that it was made in."""
    if file.suffix == ".sqlite":
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            every = "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c"
            for table, column in database.execute(f"{every} WHERE c.type = 'TEXT'").fetchall():
                change = f'UPDATE "{table}" SET "{column}" = replace("{column}", ?, ?)'
                database.execute(change, (str(root), GONE))
            database.execute("VACUUM")
    content = file.read_bytes()
    if file.suffix in (".json", ".jsonl"):
        content = content.replace(bytes(root), GONE.encode())
    for path in root, CHECKOUT, Path.home():
        assert bytes(path) + b"/" not in content, f"{file} holds {path}"
    return content


def pack(name, root, *folders):
    files = (it for each in folders for it in [root / each, *sorted((root / each).rglob("*"))])
    with ZipFile(HERE / f"{name}.zip", "w") as archive:
        for file in [it for it in files if it.is_file() and not LEFT_OUT.fullmatch(it.name)]:
            member = ZipInfo(file.relative_to(root).as_posix())
            archive.writestr(member, without_paths(file, root), ZIP_DEFLATED, 9)
    print(f"Wrote {archive.filename}")


def main():
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    with TemporaryDirectory() as scratch, chdir(root := Path(scratch).resolve()):
        interleave.samples("samples")
        with mock_server(answer) as server:
            make_run(server.base_url)
            make_the_rest(server.base_url)
        make_comparison()
        shutil.rmtree("samples")
        pack(version, root, *sorted({*map(str, Path().iterdir())} - {"comparison"}))
        pack(f"{version}-comparison", root, "comparison")


if __name__ == "__main__":
    main()
