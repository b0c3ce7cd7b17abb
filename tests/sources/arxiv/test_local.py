import gzip
import json
import shutil
from pathlib import Path

import pytest

from schemas.errors import InterleaveError
from sources.arxiv.identifiers import parse_id
from tests.sources.arxiv.loopback import BY
from tests.sources.arxiv.papers import SAMPLE, figure, read, tar, tex, texts, write

FILES = {
    "src/main.tex": tex(r"\input{part}" + figure("a")),
    "src/part.tex": "Hi.",
    "src/a.png": "p",
}


@pytest.mark.parametrize(
    "packed", [tar(FILES), tar(FILES, "w"), gzip.compress(tar(FILES))], ids=["tgz", "tar", "twice"]
)
def test_an_archive_is_told_by_its_bytes(tmp_path, packed):
    (document,) = read(write(tmp_path, {"download": packed}) / "download")
    assert texts(document) == ["Hi."]
    assert Path(document.figures[0].files[0]).read_text() == "p"


def test_a_folder_of_many(tmp_path):
    write(tmp_path, {"a/main.tex": tex(), "b/c/paper.tex": tex(), "d.tar.gz": tar(FILES)})
    write(tmp_path, {"e.gz": gzip.compress(tex().encode()), "f/part.tex": "No.", "g/x.txt": ""})
    shutil.make_archive(tmp_path / "h", "zip", SAMPLE)
    found = {each.id: getattr(each, "licence", None) for each in read(tmp_path)}
    unknown = dict.fromkeys(("arxiv:a", "arxiv:b/c", "arxiv:d", "arxiv:e"), "unknown")
    assert found == unknown | {"arxiv:f": None, "arxiv:h": "CC-BY-4.0"}


def test_the_main_file(tmp_path):
    files = {
        "ours.tex": tex(r"\input{body}"),
        "body.tex": "Ours. " * 9,
        "reply.tex": tex("No " * 99),
    }
    (document,) = read(write(tmp_path, files | {"b.tex": tex("Other words.")}))
    assert document.origin.endswith("/ours.tex")
    assert "reply.tex" in document.warnings[0]
    assert texts(read(tmp_path / "b.tex")[0]) == ["Other words."]
    write(tmp_path, {"00README.XXX": "b.tex toplevelfile"})
    assert read(tmp_path)[0].origin.endswith("/b.tex")
    write(tmp_path, {"00README.json": '{"sources": [{"filename": "reply.tex"}]}'})
    assert read(tmp_path)[0].origin.endswith("/reply.tex")


def test_a_declared_licence_never_overrides_a_stated_one(tmp_path):
    assert read(write(tmp_path, {"main.tex": tex()}), licence="MIT")[0].licence == "MIT"
    assert read(SAMPLE, licence="MIT")[0].licence == "CC-BY-4.0"
    write(tmp_path, {"LICENSE": "All rights reserved."})
    assert read(tmp_path, licence="MIT")[0].licence == "unknown"


def test_a_bulk_tar_takes_licences_from_the_snapshot(tmp_path):
    members = {
        "0703/hep-th0703001.gz": gzip.compress(tex().encode()),
        "2312/2312.00001.pdf": "%PDF-1.5",
        "2312/2312.00002.gz": tar(FILES | {"LICENSE": "MIT License"}),
    }
    row = {"id": "hep-th/0703001", "license": BY, "authors": 'K. G\\"odel', "title": "T"}
    write(tmp_path, {"bulk.tar": tar(members, "w"), "snapshot.json": json.dumps(row)})
    old, pdf, new = read(tmp_path / "bulk.tar", metadata_snapshot=str(tmp_path / "snapshot.json"))
    assert old.attribution == "T. K. Gödel. arXiv:hep-th/0703001. CC-BY-4.0"
    assert old.origin == "https://arxiv.org/abs/hep-th/0703001"
    assert "PDF" in pdf.reason
    assert new.licence == "unknown"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("arXiv:2312.02439v2", "2312.02439v2"),
        ("https://arxiv.org/pdf/2312.02439.pdf?download=1", "2312.02439"),
        ("arxiv.org/abs/math.GT/0309136/", "math/0309136"),
        ("https://doi.org/10.48550/arXiv.0704.0001", "0704.0001"),
        ("arXiv-2312.02439v1.tar.gz", "2312.02439v1"),
        ("2312.0243", "None"),
        ("2313.02439", "None"),
        ("https://example.org/abs/2312.02439", "None"),
    ],
)
def test_ids(text, expected):
    assert str(parse_id(text)) == expected


def test_wrong_locations_stop_the_command(tmp_path):
    write(tmp_path, {"ids.txt": "Nothing to read."})
    for location in (tmp_path, tmp_path / "ids.txt", tmp_path / "gone", "top:0:cs.CV", "x" * 999):
        with pytest.raises(InterleaveError):
            read(location)


def test_names_that_windows_cannot_store_are_respelled_and_still_found(tmp_path):
    body = r"\input{aux}" + figure("Figs/T=0:5") + figure('"figs/cafe\u0301 1".png')
    files = {
        "main.tex": tex(body),
        "aux.tex": "Hi.",
        "figs/t=0:5.png": "p",
        "figs\\café 1.PNG": "q",
    }
    (document,) = read(write(tmp_path, {"a.tgz": tar(files)}))
    assert texts(document) == ["Hi."]
    assert [Path(each.files[0]).name for each in document.figures] == ["t=0%3A5.png", "café 1.PNG"]


@pytest.mark.parametrize(
    ("encoding", "preamble"),
    [
        ("utf-8-sig", "% \\usepackage[latin1]{inputenc}"),
        ("utf-16", ""),
        ("latin-1", r"\usepackage[latin1]{inputenc}"),
        ("cp1252", r"\usepackage[ansinew]{inputenc}"),
    ],
)
def test_sources_as_they_are_saved(tmp_path, encoding, preamble):
    files = {"MAIN.TEX": tex("Gödel.\n\n\\input{part}", preamble), "Part.tex": "Poincaré."}
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    (document,) = read(write(tmp_path, saved))
    assert (texts(document), document.warnings) == (["Gödel.", "Poincaré."], ())
