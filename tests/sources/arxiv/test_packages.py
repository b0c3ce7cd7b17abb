"""Packages that change what a paper's text says: imports, revisions, units and encodings."""

from pathlib import Path

import pytest

from tests.sources.arxiv.papers import figure, paper, read, tex, texts, write


def parts(*folders):
    files = {f"{each}/part.tex": f"In {each}.\n{figure('plot')}" for each in folders}
    return files | {f"{each}/plot.png": b"picture" for each in folders}


def folders_of(document):
    return [Path(file).parent.name for each in document.figures for file in each.files]


@pytest.mark.parametrize(
    "command",
    [
        r"\import{FOLDER/}{part}",
        r"\import*{FOLDER}{part.tex}",
        r"\subimport{FOLDER/}{part}",
        r"\inputfrom{FOLDER/}{part}",
        r"\includefrom{FOLDER/}{part}",
        r"\subincludefrom{FOLDER/}{part}",
        r"\subfile{FOLDER/part}",
        r"\subfileinclude{FOLDER/part}",
        r"\graphicspath{{FOLDER/}}\InputIfFileExists{FOLDER/part}{}{Lost.}",
    ],
)
def test_each_part_has_its_own_folder_s_files(tmp_path, command):
    body = "\n\n".join(command.replace("FOLDER", each) for each in ("cold", "hot"))
    document = paper(tmp_path, body, files=parts("cold", "hot"))
    assert (texts(document), folders_of(document)) == (["In cold.", "In hot."], ["cold", "hot"])


def test_imports_nest_and_end(tmp_path):
    files = parts("x/deep", "y", "x") | {"plot.png": b"picture"}
    files["x/all.tex"] = r"\subimport{deep/}{part}\import{y/}{part}\input{part}"
    document = paper(tmp_path / "top", r"\import{x/}{all}" + figure("plot"), files=files)
    assert folders_of(document) == ["deep", "y", "x", "top"]


def test_a_missing_picture_is_not_another_part_s(tmp_path):
    files = parts("cold", "hot")
    del files["hot/plot.png"]
    document = paper(tmp_path, r"\import{cold/}{part}\import{hot/}{part}", files=files)
    assert folders_of(document) == ["cold"]


@pytest.mark.parametrize(
    ("preamble", "revised"),
    [
        (r"\usepackage{changes}", r"\replaced[id=a]{90}{300}\deleted[id=a]{0}\comment[id=a]{Why?}"),
        (r"\usepackage{changes}", r"\added[id=a]{9}\highlight{0}"),
        ("", r"\chreplaced{90}{300}\todo[inline]{Check}"),
        (r"\documentclass{aastex631}", r"\replaced{300}{90}\explain{It was wrong.}"),
        (r"\usepackage{trackchanges}", r"\change[a]{30}{9}\add[a]{0}\remove[a]{5}\note[a]{Why?}"),
        (r"\usepackage{easyReview}", r"\replace{300}{90}\remove{5}"),
        (r"\usepackage{soul}", r"\st{300}90"),
        (
            r"\providecommand{\DIFdel}[1]{{\color{red}#1}}",
            r"\DIFdelbegin\DIFdel{300}\DIFdelend\DIFaddbegin\DIFadd{90}\DIFaddend{}",
        ),
    ],
)
def test_a_revised_paper_reads_as_its_final_text(tmp_path, preamble, revised):
    assert texts(paper(tmp_path, f"It takes {revised} s.", preamble)) == ["It takes 90 s."]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"\numrange{3}{7}", "3 to 7"),
        (r"\numlist{1;2;3}", r"$1,\ 2\text{ and }3$"),
        (r"\num{2x3}", r"$2\times3$"),
        (r"\SI{18}{\degreeCelsius}", r"$18{}^\circ\mathrm{C}$"),
        (r"\SI{6}{\gram\per\square\meter}", r"$6\,\mathrm{g/m^2}$"),
        (r"\SI{5}{\um}", r"$5\,\mathrm{\mu m}$"),
        (r"\SI{1.5+-0.2}{\kg}", r"$1.5\pm0.2\,\mathrm{kg}$"),
        (r"\qty{1.5 +- 0.2 e3}{\N\m}", r"$(1.5 \pm0.2)\times10^{3}\,\mathrm{N\,m}$"),
        (r"\SIlist{1;2}{\kilo\volt}", r"$1\text{ and }2\,\mathrm{kV}$"),
        (r"\qtyrange{1}{2}{\ms}", r"$1\text{ to }2\,\mathrm{ms}$"),
        (r"\si{\joule\per\mole\per\kelvin}", r"$\mathrm{J/(mol\,K)}$"),
        (r"\si{\per\second}", r"$\mathrm{s^{-1}}$"),
        (r"\si{\metre\second\tothe{-2}}", r"$\mathrm{m\,s^{-2}}$"),
        (r"\si{\cubic\centi\metre \per \hour}", r"$\mathrm{cm^3/h}$"),
        (r"\si{kg.m/s^{2}}", r"$\mathrm{kg\,m/s^{2}}$"),
        (r"\si{\micro F}", r"$\mathrm{\mu F}$"),
        (r"\SI{3}{\kilo\torr}", r"$3\,\mathrm{kTorr}$"),
        (r"\SI{2}[\$]{\per\kg}", r"$\$2\,\mathrm{kg^{-1}}$"),
        (r"\ang{12;30;}", r"$12^\circ{30}'$"),
    ],
)
def test_quantities(tmp_path, source, text):
    preamble = r"\usepackage{siunitx}\DeclareSIUnit[per-mode=symbol]\torr{Torr}\def\m{\mathbf{m}}"
    assert texts(paper(tmp_path, source, preamble)) == [text]


@pytest.mark.parametrize(
    ("preamble", "body", "codec", "text"),
    [
        ("", r"\begin{CJK*}{GBK}{song}\input{a}\end{CJK*}", "gbk", "水壶在三分钟后沸腾。"),
        ("", r"\begin{CJK}{Bg5}{bsmi}\input{a}\end{CJK}", "big5", "許多功能"),
        ("", r"\begin{CJK}{SJIS}{min}\input{a}\end{CJK}", "shift_jis", "表示する"),
        ("", r"\begin{CJK}{UTF8}{gbsn}\input{a}\end{CJK}", "utf-8", "水壶"),
        (r"\usepackage[GBK,nocap]{ctex}", r"\input{a}", "gbk", "水壶"),
        ("% !TEX encoding = GB2312", r"\input{a}", "gbk", "水壶"),
        (r"\usepackage[cp866]{inputenc}", r"\input{a}", "cp866", "Чайник"),
        (r"\input{head}", r"\input{a}", "iso8859-15", "œuf à 5 €"),
        (r"%\usepackage[latin1]{inputenc}", r"\input{a}", "utf-8", "café"),
    ],
)
def test_declared_encodings(tmp_path, preamble, body, codec, text):
    files = {"main.tex": tex(body, preamble), "a.tex": text.encode(codec)}
    [document] = read(write(tmp_path, files | {"head.tex": r"\usepackage[latin9]{inputenc}"}))
    assert texts(document) == [text]
