"""Writes small papers and archives, and reads them back."""

import io
import tarfile
from pathlib import Path

import sources

SAMPLE = Path(__file__).parents[3] / "samples" / "paper"
NOWHERE = "http://127.0.0.1:0"


def tex(body="Some text.", preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


def figure(name, caption="A plot."):
    inside = rf"\includegraphics{{{name}}}\caption{{{caption}}}\label{{{name}}}"
    return rf"\begin{{figure}}{inside}\end{{figure}}"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read(location, **settings):
    """No test can reach a real service, even by mistake."""
    urls = dict.fromkeys(("arxiv_url", "metadata_url", "citations_url"), NOWHERE)
    chosen = sources.SourceSettings(kind="arxiv", location=str(location), **urls | settings)
    return list(sources.read(chosen))


def paper(folder, body, preamble="", files=()):
    pictures = {f"{name}.png": b"picture" for name in "abcd"}
    (document,) = read(write(folder, {"main.tex": tex(body, preamble), **pictures, **dict(files)}))
    return document


def texts(document, kind="text"):
    return [block.text for block in document.blocks if block.kind == kind]


def tar(files, mode="w:gz", links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for name, kind, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return packed.getvalue()
