"""Times the paper reader against pandoc, and counts the pictures and links that each finds.

What is expected comes from a plain search of the sources.
It takes only the name of the main file from the reader.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from platformdirs import user_cache_path

import sources
from schemas.document import Document
from sources.arxiv.folder import PaperFolder

SAMPLE = Path(__file__).parents[1] / "samples" / "paper"
ROUNDS = 3
PANDOC_SECONDS = 20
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
    default = user_cache_path("interleave-test-data")
    folder = Path(os.environ.get("INTERLEAVE_TEST_DATA", default), "papers")
    return sorted(folder.iterdir()) if folder.is_dir() else [SAMPLE]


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

    return text(folder / PaperFolder(folder).main_files()[0])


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


def find_pandoc() -> str:
    if found := shutil.which("pandoc"):
        return found
    import pypandoc

    return str(pypandoc.get_pandoc_path())


def pandoc_json(pandoc: str, main: Path) -> str | None:
    command = [pandoc, "--from=latex", "--to=json", "--quiet", main.name]
    try:
        done = subprocess.run(command, cwd=main.parent, capture_output=True, timeout=PANDOC_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else done.stdout.decode()


def pandoc_pictures(node: object) -> Iterator[str]:
    if isinstance(node, dict) and node.get("t") == "Image":
        yield stem(node["c"][2][0])
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from pandoc_pictures(child)


def cpu_seconds(work: Callable[[], object]) -> float:
    """With child processes. Wall time would measure whatever else the machine is doing."""
    start = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - start


def read_in_new_process(folders: list[Path]) -> None:
    """To JSON as well, and with Python's start-up, since pandoc pays for both."""
    script = (
        "import sys, sources\n"
        "for folder in sys.argv[1:]:\n"
        "    for each in sources.read(sources.parse_source('arxiv:' + folder)):\n"
        "        print(each.model_dump_json())"
    )
    command = [sys.executable, "-c", script, *map(str, folders)]
    subprocess.run(command, capture_output=True, check=True)


def main() -> None:
    pandoc = find_pandoc()
    readable: dict[Path, Path] = {}
    counts = []
    for folder in papers():
        document, expected = read(folder), expected_pictures(folder)
        main_file = folder / PaperFolder(folder).main_files()[0]
        tree = pandoc_json(pandoc, main_file)
        if tree:
            readable[folder] = main_file
        linked = [found for _, found in links(folder, document)]
        row = {
            "pictures": len(expected),
            "our_pictures": len(expected & our_pictures(document)),
            "pandoc_pictures": len(expected & set(pandoc_pictures(json.loads(tree or "[]")))),
            "pictures_where_pandoc_reads": len(expected) if tree else 0,
            "citing": len(linked),
            "linked": sum(linked),
        }
        counts.append(row)
        print(f"{folder.name:24}", row, "" if tree else "pandoc fails", flush=True)
    total = {key: sum(row[key] for row in counts) for key in counts[0]}
    rounds = [
        (
            cpu_seconds(lambda: read_in_new_process(list(readable))),
            cpu_seconds(lambda: [pandoc_json(pandoc, each) for each in readable.values()]),
        )
        for _ in range(ROUNDS)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    result = {
        "papers": len(counts),
        "papers_pandoc_reads": len(readable),
        **total,
        "figure_recall": round(total["our_pictures"] / total["pictures"], 4),
        "pandoc_figure_recall": round(total["pandoc_pictures"] / total["pictures"], 4),
        "cpu_seconds": round(ours, 2),
        "pandoc_cpu_seconds": round(theirs, 2),
        "ratio": round(theirs / ours, 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
