"""Times the paper reader against pandoc, and counts the pictures and links that each finds.

Each tool gets one process, warms up on the sample paper, and then reads every paper once to JSON.
Start-up is not timed. The expected pictures and links come from a plain search of the sources.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pypandoc

import sources
from bench.common import cpu_seconds, real_data
from schemas.document import Document
from sources.arxiv.folder import PaperFolder

SAMPLE = Path(__file__).parents[1] / "samples" / "paper"
ROUNDS = 3
# A larger nursery saves pandoc garbage collections.
PANDOC_MEMORY = "+RTS", "-A64m", "-RTS"
PANDOC_SCRIPT = """
for _, main in ipairs(pandoc.json.decode(io.read("a"))) do
  local start = os.clock()
  local is_read, tree = pcall(pandoc.system.with_working_directory, pandoc.path.directory(main),
    function() return pandoc.write(pandoc.read(io.open(main):read("a"), "latex"), "json") end)
  print(os.clock() - start, is_read and tree or "null")
end
"""
PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".eps")
UNPRINTED = re.compile(
    r"(?<!\\)%[^\n]*\n?|\\begin\{comment\}.*?\\end\{comment\}|\\iffalse\b.*?\\fi\b"
    r"|\\end\{document\}.*",
    re.S,
)
GRAPHIC = re.compile(r"\\(?:includegraphics\*?|plotone|plottwo)\s*(?:\[[^\]]*\])?((?:\{[^{}]*\})+)")
FIGURE = re.compile(r"\\begin\{(\w*figure\*?)\}.*?\\end\{\1\}", re.S)
OTHER_FLOAT = re.compile(r"\\begin\{(table\*?|algorithm)\}.*?\\end\{\1\}", re.S)
PANEL_CAPTION = re.compile(r"(\\begin\{subfigure\}(?:(?!\\end\{subfigure).)*?)\\caption", re.S)
PARAGRAPH_END = re.compile(r"\n\s*\n|\\(?:begin|end)\{(?:equation|align|eqnarray)")
COMMAND = re.compile(r"\\(\w*(?:ref|[fF]ig)\w*)((?:\{[^{}]*\})+)")
WORDS = re.compile(r"(?<![\\\w{:-])(?:[a-z]+\s+){2}[a-z]{2,}\b")


def papers() -> list[Path]:
    folder = real_data("papers")
    return sorted(folder.iterdir()) if folder else [SAMPLE]


def main_file(folder: Path) -> Path:
    return folder / PaperFolder(folder).main_files()[0]


def read(folder: Path) -> Document:
    (document,) = sources.read(sources.SourceSettings(kind="arxiv", location=str(folder)))
    return document if isinstance(document, Document) else sys.exit(document.reason)


def printed_source(folder: Path) -> str:
    """The main file and whatever it includes, without comments."""

    def text(file: Path) -> str:
        source = UNPRINTED.sub("", file.read_text(encoding="utf-8", errors="replace"))
        return re.sub(r"\\(?:input|include)\s*\{([^{}]*?)(?:\.tex)?\}", included, source)

    def included(match: re.Match[str]) -> str:
        file = folder / f"{match[1]}.tex"
        return text(file) if file.is_file() else ""

    return text(main_file(folder))


def stem(path: str) -> str:
    name = Path(path.strip()).name
    return Path(name).stem if name.lower().endswith(PICTURES) else name


def named_pictures(source: str) -> set[str]:
    return {stem(name) for each in GRAPHIC.findall(source) for name in each[1:-1].split("}{")}


def expected_pictures(folder: Path) -> set[str]:
    """Those that a figure or a table names, and that are there. Logos are neither."""
    source = printed_source(folder)
    floats = [each[0] for kind in (FIGURE, OTHER_FLOAT) for each in kind.finditer(source)]
    present = {stem(each.name) for each in folder.rglob("*") if each.suffix.lower() in PICTURES}
    return named_pictures(" ".join(floats)) & present


def our_pictures(document: Document) -> set[str]:
    return {stem(file) for figure in document.figures for file in figure.files}


def links(folder: Path, document: Document) -> Iterator[tuple[str, bool]]:
    """For each paragraph and figure that it refers to: its nearest words, and if they are linked.

    A figure is known by its place among the source's captioned figures.
    """
    source = printed_source(folder).partition("\\begin{document}")[2]
    numbers, count = {}, 0
    for figure in FIGURE.finditer(source):
        body = PANEL_CAPTION.sub(r"\1", OTHER_FLOAT.sub("", figure[0]))
        before, *captioned = re.split(r"\\caption\b", body)
        for number, text in [(count + 1, before), *enumerate(captioned, count + 1)]:
            for label in re.findall(r"label\{([^{}]*)\}", text):
                numbers[label.removeprefix("fig:")] = number
        count += len(captioned)
    cited_by = {figure.label: figure.cited_by for figure in document.figures}
    for paragraph in PARAGRAPH_END.split(FIGURE.sub(" ", source)):
        places = {
            numbers[label]: command.start()
            for command in COMMAND.finditer(paragraph)
            for name in re.split(r"\}\{|,\s*", command[2][1:-1])
            if (label := name.removeprefix("fig:")) in numbers
            and (name != label or not re.match(r"(?i)eq|sec|tab", command[1]))
        }
        for number, place in places.items():
            runs = sorted(WORDS.finditer(paragraph), key=lambda run: abs(run.start() - place))
            words = " ".join(runs[0][0].split()) if runs else ""
            blocks = (document.blocks[i].text for i in cited_by.get(f"Figure {number}", ()))
            yield f"Figure {number}: {words}", any(words in text for text in blocks)


def with_pandoc(folders: list[Path]) -> list[tuple[float, object]]:
    """Each paper's CPU seconds and tree. The tree is None where pandoc fails."""
    mains = json.dumps([str(main_file(each)) for each in (SAMPLE, *folders)])
    command = [pypandoc.get_pandoc_path(), *PANDOC_MEMORY, "lua", "-e", PANDOC_SCRIPT]
    done = subprocess.run(command, input=mains.encode(), capture_output=True, check=True)
    lines = (line.split(b"\t", 1) for line in done.stdout.splitlines()[1:])
    return [(float(seconds), json.loads(tree)) for seconds, tree in lines]


def with_ours(folders: list[Path]) -> list[float]:
    def to_json(folder: Path) -> str:
        return read(folder).model_dump_json()

    return [cpu_seconds(to_json, each) for each in (SAMPLE, *folders)][1:]


def pandoc_pictures(node: object) -> Iterator[str]:
    if isinstance(node, dict) and node.get("t") == "Image":
        yield stem(node["c"][2][0])
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from pandoc_pictures(child)


def timed(folders: list[Path]) -> tuple[float, float]:
    """Ours and pandoc's, from each paper's best round. A new process has cached no paper."""
    ours, theirs = [], []
    for _ in range(ROUNDS):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            ours.append(process.submit(with_ours, folders).result())
        theirs.append([seconds for seconds, _ in with_pandoc(folders)])
    return sum(map(min, *ours)), sum(map(min, *theirs))


def main() -> None:
    folders, readable, total = papers(), [], Counter[str]()
    for folder, (_, tree) in zip(folders, with_pandoc(folders), strict=True):
        document, expected = read(folder), expected_pictures(folder)
        linked = [found for _, found in links(folder, document)]
        row = {
            "pictures": len(expected),
            "our_pictures": len(expected & our_pictures(document)),
            "pictures_where_pandoc_reads": len(expected) if tree else 0,
            "pandoc_pictures": len(expected & set(pandoc_pictures(tree))),
            "citing": len(linked),
            "linked": sum(linked),
        }
        print(f"{folder.name:24}", row, "" if tree else "pandoc fails", flush=True)
        total.update(row)
        if tree:
            readable.append(folder)
    ours, theirs = timed(readable)
    counts = {"papers": len(folders), "papers_pandoc_reads": len(readable), **total}
    times = {"cpu_seconds": ours, "pandoc_cpu_seconds": theirs, "ratio": theirs / ours}
    print(json.dumps(counts | {name: round(value, 2) for name, value in times.items()}))


if __name__ == "__main__":
    main()
