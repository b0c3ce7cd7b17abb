"""A work's own statement of its terms, in each kind of source."""

import pymupdf
import pytest

import sources
from schemas.licence import licence_class
from sources.notices import Passage, excerpt
from tests.sources.arxiv.papers import tex, write

FILLER = "The cache keeps recent answers, so that the store is asked less often.\n\n"
ND, NC = "CC-BY-NC-ND-4.0", "CC-BY-NC-4.0"


def licence_of(kind, location, **settings):
    [document] = sources.read(sources.SourceSettings(kind=kind, location=str(location), **settings))
    return document.licence


def design(folder, text, terms="MIT License"):
    return licence_of("design", write(folder, {"LICENSE": terms, "cache.md": f"# Cache\n\n{text}"}))


@pytest.mark.parametrize(
    "place", ["{0}\n\n{1}", "{1}{0}\n", "{1}## License\n\n{0}\n\n## More\n\n{1}"]
)
@pytest.mark.parametrize(
    ("notice", "licence"),
    [
        ("This design is licensed under CC BY-NC-ND 4.0.", ND),
        ("Data Pipeline Design © 2024 by Ada is licensed under CC BY-NC-ND 4.0.", ND),
        ("The code and this document are licensed under CC BY-NC-ND 4.0.", ND),
        ("Code: MIT. Text and images: CC BY-NC-ND 4.0.", ND),
        ("Licensed under CC BY-NC-ND 4.0", ND),
        ("License: CC-BY-NC-ND-4.0", ND),
        ("**Licence:** [CC BY-NC 4.0](https://example.org)", NC),
        ("| License | CC BY-NC 4.0 |", NC),
        ("Cache Design © 2024 by Ada is licensed under CC BY-NC-ND 4.0.", ND),
        ("The text of this RFC is available under CC-BY-NC4.0, and its code under MIT.", NC),
        ("<p>Content is shared under Attribution-NonCommercial 4.0 International.</p>", NC),
        ("![](https://licensebuttons.net/l/by-nc-nd/4.0/88x31.png)", ND),
        ("![](https://img.shields.io/badge/License-CC%20BY--NC%204.0-grey.svg)", NC),
        ("本文采用知识共享署名-非商业性使用-禁止演绎 4.0 国际许可协议。", ND),
        ("Released under the GNU Free Documentation License.", "GFDL"),
        ("All rights reserved.", "unknown"),
        ("Copyright &copy; 2024 Acme Software, Inc. All Rights Reserved.", "unknown"),
        ("<!-- (c) Acme, all rights\nreserved -->", "unknown"),
        ("Proprietary and confidential.", "unknown"),
        ("**Acme Confidential**", "unknown"),
        ("License: Proprietary", "unknown"),
        ("Classification: Confidential", "unknown"),
        ("This specification is subject to the Acme Commercial License.", "unknown"),
        ("The contents are under the Business Source License 1.1.", "unknown"),
        ("(c) 2024 Acme. No derivative works permitted.", "unknown"),
        ("Copyright 2024 the model team, all rights reserved.", "unknown"),
        ('copyright: "All rights reserved"', "unknown"),
        ("[![CC BY-NC-ND 4.0][cc-image]][cc]", ND),
        ("License: GPLv3", "unknown"),
        ("Unlike the code, this spec is under the Business Source License 1.1.", "unknown"),
        ("Released for non-commercial use.", "unknown"),
        ("For non-commercial use only.", "unknown"),
        ("版权所有 © 2024 某公司", "unknown"),
        ("© 2024 Acme GmbH", "unknown"),
        ("The model is ours.\nOur usual licensing conditions hold for what follows.", "unknown"),
    ],
)
def test_a_design_s_own_terms_beat_its_repository_s(tmp_path, notice, licence, place):
    assert design(tmp_path, place.format(notice, FILLER * 40)) == licence


@pytest.mark.parametrize(
    "remark",
    [
        "```go\n// Copyright 2020 Acme. All rights reserved.\n```",
        "Copyright 2020 Ada. All rights reserved.\n\nLicensed under the MIT License.",
        "Copyright 2020 Ada. All rights reserved. Its use is governed by the LICENSE file.",
        "This document is published under the same terms as the repository.",
        "Copyright 2021 by the author(s).",
        "Reads do not share a lock, and no node is distributed.",
        "This design is under review, and is subject to change.",
        "This page is available in two languages.",
    ],
)
def test_an_open_design_stays_open(tmp_path, remark):
    assert design(tmp_path, FILLER + remark) == "MIT"


@pytest.mark.parametrize(
    "remark", ["A proprietary protocol would not do.", "Pets is licensed under CC BY-NC 4.0."]
)
def test_a_legal_word_further_in_is_left_to_a_model(tmp_path, remark):
    assert design(tmp_path, f"{FILLER * 40}{remark}\n\n{FILLER * 40}") == "MIT"


def test_terms_that_are_not_recognised_are_quoted(tmp_path):
    files = {
        "LICENSE": "MIT License",
        "cache.md": f"# Cache\n\n{FILLER * 40}## License\n\nAsk Bob.",
    }
    [document] = sources.read(sources.parse_source(f"design:{write(tmp_path, files)}"))
    assert document.warnings == ("its licence is unknown, as it says “Ask Bob.”",)


def test_an_owner_s_name_alone_keeps_that_owner_s_licence(tmp_path):
    text = f"Copyright (c) 2021-2024 The Acme Authors\n\n{FILLER}"
    assert design(tmp_path, text, "MIT License\n\nCopyright 2019 ACME, Inc.") == "MIT"
    assert design(tmp_path, text, "MIT License\n\nCopyright 2019 Bob") == "unknown"
    (tmp_path / "LICENSE").unlink()
    assert licence_of("design", tmp_path, licence="MIT") == "MIT"


def test_a_readme_only_tightens_the_terms(tmp_path):
    write(tmp_path, {"README.md": "![](https://img.shields.io/badge/docs-CC%20BY--NC%204.0-grey)"})
    assert design(tmp_path, FILLER) == NC
    assert design(tmp_path, FILLER, "All rights reserved.") == "unknown"


def test_only_a_plain_statement_loosens_the_terms(tmp_path):
    closed = "All rights reserved."
    assert (
        design(tmp_path, f"{FILLER}This work is licensed under CC BY 4.0.", closed) == "CC-BY-4.0"
    )
    assert design(tmp_path, f"{FILLER}We like CC BY 4.0.", closed) == "unknown"


@pytest.mark.parametrize(
    ("preamble", "body", "kind"),
    [
        (r"\setcopyright{acmcopyright}", "", "restricted"),
        (r"\setcopyright{acmlicensed}", "", "restricted"),
        (r"\setcopyright{cc}\setcctype{by-nc}", "", "non-commercial"),
        (r"\usepackage[type={CC},modifier={by-sa},version={4.0}]{doclicense}", "", "share-alike"),
        (r"\IEEEpubid{978-1 \copyright~2020 IEEE}", "", "restricted"),
        (r"\title{T\thanks{This work is licensed under CC BY-NC-ND 4.0.}}", "", "restricted"),
        (
            "",
            r"\section{End}This paper is licensed under a \textbf{CC BY-SA} licence.",
            "share-alike",
        ),
        ("", r"\input{front}", "restricted"),
        ("", r"\ccbyncsa", "non-commercial"),
        ("%\\setcopyright{acmcopyright}\n\\setcopyright{rightsretained}", "", "open"),
        ("", r"\section{Data}We use Pets, which is licensed under CC BY-NC." + FILLER * 40, "open"),
        ("", r"\section{End}Our publisher holds the copyright.", "restricted"),
        ("", "\\begin{verbatim}\nAll rights reserved.\n\\end{verbatim}", "open"),
    ],
)
def test_a_paper_s_own_terms_beat_its_repository_s(tmp_path, preamble, body, kind):
    files = {
        "LICENSE": "MIT License",
        "main.tex": tex(f"Some text.\n\n{body}", preamble),
        "front.tex": r"\copyright\ 2020 Ada. All rights reserved.",
    }
    assert licence_class(licence_of("arxiv", write(tmp_path, files))) == kind


@pytest.mark.parametrize("leading", [12, 40])
@pytest.mark.parametrize(
    ("lines", "licence"),
    [
        (["Creative Commons Attribution-NonCommer-", "cial-NoDerivatives 4.0"], ND),
        (["Creative Commons Attribution-", "NonCommercial-No-", "Derivatives 4.0"], ND),
        (["Under a Creative Commons Attribution", "NonCommercial 4.0 licence."], NC),
        (["CC-BY-NC4.0"], NC),
        (["CC BY-", "NC-ND 4.0"], ND),
        (["Licensed under CC BY-NC-ND 4.0. Cover photo by Ada."], ND),
        (["© 2024 Ada"], "MIT"),
        (["Photo © Bob. All rights reserved."], "MIT"),
        (["Licensed to enrolled students."], "unknown"),
        (["Copyright Ada. All rights re-", "served."], "unknown"),
    ],
)
def test_a_pdf_s_own_terms(tmp_path, monkeypatch, lines, licence, leading):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    pdf = pymupdf.open()
    pdf.set_xml_metadata("<pdf:Producer>Writer ©2018 Writer NV (AGPL-version)</pdf:Producer>")
    page = pdf.new_page()
    for place, line in enumerate(lines):
        page.insert_text((72, 200 + place * leading), line)
    page.insert_text((72, 400), "Example 1. What is the sum?\nSolution. We add and get 5.")
    pdf.save(tmp_path / "notes.pdf")
    assert licence_of("pdf", tmp_path / "notes.pdf", licence="MIT") == licence


def test_a_model_is_shown_no_links_query_and_no_authors_path():
    text = "May I copy it? See https://a.org/terms?key=hunter2 and [this](C:/Users/ann/terms.txt)."
    assert excerpt([Passage(text)]) == "May I copy it? See https://a.org/terms and [this]()."
