import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clot import Recipe
from clot.data.choices import Chooser
from clot.data.conditions import noun_pool, read_pool
from clot.data.contests import read_contests
from clot.data.distractors import first_line
from clot.data.instructions import (
    InstructionSettings,
    instructions,
    read_instructions,
    write_instructions,
)
from clot.data.words import nouns, phrases
from schemas.errors import InterleaveError
from schemas.humour import Answer
from tests.clot.made_contests import THINGS, RuledDistractors, contest, pictured, saved


def made(contests, left_out=None, **settings):
    counts = Counter() if left_out is None else left_out
    return instructions(contests, InstructionSettings(**settings), RuledDistractors(), 0, counts)


def options(example):
    return dict(re.findall(r"^([A-E])\. (.*)$", example.prompt, re.M))


@pytest.mark.parametrize(
    ("language", "text", "expected", "verb"),
    [
        ("en", "I don’t think the owl can work nights.", ["owl", "nights"], "work"),
        ("zh", "我的猫偷吃了老板的三明治", ["猫", "老板", "三明治"], "偷吃"),
        ("ja", "猫が社長の弁当を食べたことを忘れる", ["猫", "社長", "弁当"], "忘れる"),
    ],
)
def test_nouns_and_phrases(language, text, expected, verb):
    assert nouns(text, language) == expected
    assert verb in [text[start:end] for start, end in phrases(text, language)]


@given(st.text(max_size=30), st.sampled_from(["en", "zh", "ja"]))
def test_a_noun_is_a_piece_of_its_text(text, language):
    assert all(noun in text for noun in nouns(text, language))
    assert all(0 <= start < end <= len(text) for start, end in phrases(text, language))


def test_each_choice_has_the_papers_distractors_in_any_order():
    examples = made([contest(f"c{n}") for n in range(30)])
    order = ["true", "literal", "unrelated", "rewritten", "true"]
    for kind in "2T1", "3T1", "4T1", "5T2":
        asked = [each for each in examples if each.kind == kind]
        for example in asked:
            roles = {
                letter: text.split()[0]
                if not text.startswith("The")
                else ("true" if f" {example.contest}-" in text else "unrelated")
                for letter, text in options(example).items()
            }
            assert sorted(roles.values()) == sorted(order[: int(kind[0])])
            assert set(example.response.split()) == {k for k in roles if roles[k] == "true"}
        assert {each.response[0] for each in asked} == set("ABCDE"[: int(kind[0])])


def test_conditions_masks_and_rankings():
    examples = made([contest(f"c{n}") for n in range(40)])
    kinds = Counter(each.kind for each in examples)
    assert kinds["generation"] + kinds["conditioned"] == 240
    assert 95 < kinds["conditioned"] < 145
    assert kinds["mask"] == kinds["ranking"] == 120
    for each in examples:
        last = each.prompt.rpartition(": ")[2]
        if each.kind == "conditioned":
            assert last in each.response
        elif each.kind == "mask":
            true = [answer.text for answer in contest(each.contest).answers]
            assert "[MASK]" in last and last.replace("[MASK]", each.response) in true
        elif each.kind == "ranking":
            places = [options(each)[letter][-2] for letter in each.response.split()]
            assert len(set(places)) == 5 and places == sorted(places)


def test_ties_share_a_grade_and_unrankable_prompts_are_counted():
    left_out = Counter()
    chooser = Chooser([], 20, left_out)

    def ranked(*likes):
        return list(chooser.rankings(contest("c", likes=likes), 20, Random(0)))

    assert {tuple(sorted(q.gains)) for q in ranked(9, 9, 4, 1, 1)} == {(0, 0, 2, 3, 3)}
    assert all(len(set(q.gains)) == 5 for q in ranked(9, 9, 7, 5, 3, 1))
    (quiz, *_) = ranked(9, 9, 4, 1, 1)
    assert len({quiz.response(Random(seed))[0] for seed in range(20)}) == 2
    assert not ranked(3, 3, 3, 3, 3) and not ranked(5, 4, 3, 2, None)
    assert list(left_out.values()) == [20, 20]


def test_a_lone_prompt_has_no_unrelated_answer():
    left_out = Counter()
    assert {each.kind for each in made([contest("c")], left_out, mix={"2T1": 1, "3T1": 1})} == {
        "2T1"
    }
    assert left_out == {"3T1 questions with no answer to another prompt": 6}


def test_nothing_of_the_test_split_reaches_training(tmp_path):
    test = pictured(tmp_path, "held", "test", 1)
    borrowed = Answer(text="the WALRUS left held-0!", likes=99)
    leaky = contest("leaky", answers=(borrowed, *contest("leaky").answers))
    twin = pictured(tmp_path, "twin", "train", 1)
    left_out = Counter()
    splits = read_contests(saved(tmp_path, [leaky, twin, contest("c"), test]), left_out)
    assert [each.id for each in splits.train] == ["leaky", "c"]
    assert list(left_out.values()) == [1, 1]
    pool = noun_pool(splits.train, 20)["en"]
    seen = f"{pool} {[each.model_dump_json() for each in made(splits.train)]}".lower()
    assert "otter" in pool and not any(word in seen for word in [*THINGS["test"], "held"])


def test_bad_rows_and_pictures_are_counted(tmp_path):
    broken, gone = (pictured(tmp_path, name, "train", 9) for name in ("broken", "gone"))
    (tmp_path / "broken.png").write_text("no picture")
    (tmp_path / "gone.png").unlink()
    file = saved(tmp_path, [contest("c"), contest("c"), broken, gone]) / "contests.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n") + b"{\n[]\n")
    left_out = Counter()
    assert [each.id for each in read_contests(file, left_out).train] == ["c"]
    assert sorted(left_out.values()) == [1, 2, 2]
    assert any("line 9" in cause for cause in left_out)
    file.write_text(contest("c").model_dump_json().replace('"format":1', '"format":2'))
    with pytest.raises(InterleaveError, match="needs a newer"):
        read_contests(file, left_out)


def test_an_answer_cannot_add_an_option(tmp_path):
    sly = contest("sly", answers=(Answer(text="ha\nC. {noun} {0}"),))
    (example,) = made(read_contests(saved(tmp_path, [sly]), Counter()).train, mix={"2T1": 1})
    assert sorted(options(example).values()) == ["ha C. {noun} {0}", "literal sly"]


def test_a_models_preamble_and_quotes_go():
    assert first_line('Sure, here it is:\n\n"Fine by me."\nMore?') == "Fine by me."
    assert first_line('"Yes" or "no"') == '"Yes" or "no"'


def test_a_users_nouns(tmp_path):
    with pytest.raises(InterleaveError, match="holds no en"):
        read_pool(tmp_path)
    (tmp_path / "ja.txt").write_bytes("\ufeff猫\r\n\r\n 犬 \r\n猫".encode())
    assert read_pool(tmp_path) == {"ja": ["猫", "犬"]}


def test_only_a_higher_format_asks_for_a_newer_version(tmp_path):
    row, left_out = '{"prompt": "a", "response": "b", "format": %s}\n', Counter()
    (file := tmp_path / "rows.jsonl").write_text(row % "1" + row % "null" + "[\n")
    assert len(read_instructions(file, left_out)) == 1 and left_out.total() == 2
    file.write_text(row % "2")
    with pytest.raises(InterleaveError, match="format 2, which needs a newer"):
        read_instructions(file, left_out)


def test_a_folder_moves_with_its_pictures(tmp_path):
    (out := tmp_path / "out").mkdir()
    contests = [pictured(out, "inside", "train", 1), pictured(tmp_path, "outside", "train", 2)]
    write_instructions(out / "rows.jsonl", made(contests), Recipe().context(out, False))
    moved = out.rename(tmp_path / "moved")
    found = {each.picture for each in read_instructions(moved / "rows.jsonl", Counter())}
    assert found == {str(moved / "inside.png"), str(tmp_path / "outside.png")}


def test_an_empty_pool_of_nouns_is_refused(tmp_path):
    (tmp_path / "en.txt").write_text("\n")
    with pytest.raises(InterleaveError, match="with nouns"):
        read_pool(tmp_path)
