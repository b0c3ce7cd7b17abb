"""Trees, shared caches and reused features give what transformers gives for one sequence."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM

from clot.example import Question, Shown, Turn
from clot.model import LeapModel, RuntimeSettings, UnusableError, architectures, attention
from clot.model.architectures import PACKED_TEXT, PACKED_VISION
from clot.model.generating import Sampling, reply_together
from clot.model.network import Network
from clot.model.tree import divide, grow
from clot.training import SftSettings
from schemas.errors import InterleaveError
from tests.clot.tiny_models import END, TOKENS, Plain, noise, text_model, vision_model

EXACT = RuntimeSettings(dtype="float32")
PROMPTS = ["Which of these is the funniest one?", "Which of these is the dullest one? " * 5, "Hi"]
OPTIONS = ["A", "A cat", "A cat on a mat", "No"]


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    return [noise(folder / "a.png", 0), noise(folder / "b.png", 1, (80, 32))]


@pytest.fixture(scope="module")
def llava(tmp_path_factory):
    return vision_model(tmp_path_factory.mktemp("llava"))


def assert_matches(name, shown, settings=EXACT):
    ours, plain = LeapModel(name, settings), Plain(name, settings.image_splitting)
    questions = [Question(prompt=prompt, picture=each) for prompt in PROMPTS for each in shown]
    scores = ours.log_likelihoods_many([(question, OPTIONS) for question in questions])
    for question, found in zip(questions, scores, strict=True):
        expected = [plain.likelihood(question, option) for option in OPTIONS]
        assert [each.log_probability for each in found] == pytest.approx(expected, abs=2e-3)
        assert [each.tokens for each in found] == [len(option) for option in OPTIONS]
    assert ours.generate_many(questions, max_tokens=5) == [*map(plain.reply, questions)]


@pytest.mark.parametrize("kind", [*PACKED_TEXT, "gpt2"])
def test_text_models_match_transformers(tmp_path, kind):
    assert_matches(text_model(tmp_path, kind), [None])


@pytest.mark.parametrize("kind", [*PACKED_VISION, "gemma3", "internvl"])
def test_vision_models_match_transformers(tmp_path, pictures, kind):
    assert_matches(vision_model(tmp_path, kind), [*pictures, None])


@pytest.mark.parametrize("kind", ["idefics3", "internvl"])
def test_split_pictures_match_transformers(tmp_path, pictures, kind):
    splitting = RuntimeSettings(dtype="float32", image_splitting=True)
    assert_matches(vision_model(tmp_path, kind), pictures, splitting)


@pytest.mark.parametrize("kind", ["idefics3", "internvl"])
def test_sft_splits_only_a_picture_that_one_tile_would_shrink_to_under_half(
    tmp_path, pictures, kind
):
    def split(settings):
        known = Network(str(tmp_path), settings).pictures
        return [np.count_nonzero(known.find(each).tokens < 0) > 4 for each in pictures]

    vision_model(tmp_path, kind)
    assert split(SftSettings()) == [False, True]
    assert split(SftSettings(image_splitting=False)) == split(EXACT) == [False, False]
    assert split(SftSettings(image_splitting=True)) == [True, True]


def test_an_unknown_family_is_given_pixels(tmp_path, pictures, monkeypatch):
    monkeypatch.setattr(architectures, "PACKED_VISION", ())
    assert_matches(vision_model(tmp_path, "qwen2_vl"), pictures[:1])


@pytest.mark.parametrize("kind", ["llama", "mistral"])
def test_the_fused_kernel_and_small_passes_agree(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(attention, "_PLAIN_LENGTH", 0)
    assert_matches(
        text_model(tmp_path, kind), [None], RuntimeSettings(dtype="float32", pass_tokens=90)
    )


def test_a_picture_is_encoded_once_and_read_once(llava, pictures, tmp_path):
    def counted(model):
        towers, rows = [], []
        inner = model._network.model.model
        inner.vision_tower.register_forward_hook(lambda *_: towers.append(1))
        inner.language_model.norm.register_forward_hook(lambda *a: rows.append(a[2].shape[1]))
        copy = shutil.copy(pictures[0], tmp_path / "copy.png")
        asked = [Question(prompt="a", picture=pictures[0]), Question(prompt="b", picture=str(copy))]
        scores = model.log_likelihoods_many([(question, ["A", "B"]) for question in asked])
        model.generate(["c"], pictures[0], max_tokens=1)
        return len(towers), rows, scores

    settings = RuntimeSettings(features_folder=tmp_path / "features")
    towers, (both, one), scores = counted(LeapModel(llava, settings))
    assert towers == 1
    assert both == 2 * one - len("_user\n") - 16
    assert counted(LeapModel(llava, settings)) == (0, [both, one], scores)


def test_pixels_are_processed_only_when_they_are_read(llava, tmp_path, monkeypatch):
    known, calls = Network(llava, EXACT).pictures, []
    process = known._process
    monkeypatch.setattr(known, "_process", lambda path: calls.append(path) or process(path))
    found = [known.find(noise(tmp_path / f"{n}.png", n, (40 + n, 40))) for n in range(9)]
    assert len(calls) == 1
    first, second, again = known.features([found[3], found[4], found[3]]).pooler_output
    assert len(calls) == 3 and first.equal(again) and not first.equal(second)


@pytest.mark.parametrize("kind", ["llama", "mistral"])
def test_long_replies_that_end_in_turn_match_transformers(tmp_path, kind):
    """Each prompt is read in its own pass, the cache grows, and it drops the rows that end."""
    name, lengths = text_model(tmp_path, kind), [3, 70, 20]
    network = Network(name, RuntimeSettings(dtype="float32", pass_tokens=20))
    prompts = [network.encoder.prompt(Question(prompt=each).conversation()) for each in PROMPTS]
    endings = {}

    def is_whole(reply):
        if id(reply) not in endings:
            endings[id(reply)] = lengths[len(endings)]
        return len(reply) == endings[id(reply)]

    found = reply_together(network, prompts, Sampling(0, 1), [None] * 3, 99, is_whole)
    plain = AutoModelForCausalLM.from_pretrained(name)
    for prompt, reply, length in zip(prompts, found, lengths, strict=True):
        logits = plain(network.tensor([[*prompt, *reply]])).logits[0, len(prompt) - 1 : -1]
        assert reply == logits.argmax(-1).tolist() and len(reply) == length


def test_samples_follow_the_seed_and_not_the_batch(llava, pictures):
    model = LeapModel(llava, EXACT)

    def sample(prompts, **options):
        return model.generate(prompts, pictures[0], max_tokens=8, temperature=1, **options)

    first = sample(["a", "a", "b"])
    assert first[0] != first[1]
    assert sample(["b", "c", "a", "a"])[::2] == [first[2], first[0]]
    assert sample(["a", "a", "b"], seed=1) != first
    assert sample(["a"], top_p=1e-6) == model.generate(["a"], pictures[0], max_tokens=8)
    assert sample([]) == model.log_likelihoods("a", None, []) == []


def test_unusable_questions_name_their_cause(llava, pictures, tmp_path):
    model = LeapModel(llava)
    (tmp_path / "cut.png").write_bytes(Path(pictures[0]).read_bytes()[:200])
    for cause, question in {
        "missing picture": Question(prompt="a", picture=str(tmp_path / "none.png")),
        "unreadable picture": Question(prompt="a", picture=str(tmp_path / "cut.png")),
        "too long": Question(prompt="a" * 3000),
        "broken Unicode": Question(prompt="a\ud800"),
    }.items():
        with pytest.raises(UnusableError, match=cause):
            model.generate_many([question])
    with pytest.raises(UnusableError, match="picture for a text model"):
        LeapModel(text_model(tmp_path)).generate(["a"], pictures[0])


def test_a_model_that_cannot_fit_is_refused_before_its_weights_are_read(tmp_path):
    config = Path(text_model(tmp_path), "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"hidden_size": 2**36}))
    with pytest.raises(InterleaveError, match=r"does not fit: its .* billion weights need"):
        LeapModel(str(tmp_path))


@pytest.fixture(scope="module")
def encoder(llava):
    return Network(llava, EXACT).encoder


@given(st.lists(st.sampled_from([*TOKENS, "<", "image>", "a", " b", "{{ x }}", "é"]), min_size=1))
def test_special_tokens_in_data_stay_text(encoder, pieces):
    text = "".join(pieces)
    turns = Turn(role="user", parts=tuple(pieces)), Turn(role="assistant", parts=(text,))
    tokens, scored = encoder.last_reply(turns)
    assert tokens[tokens < len(TOKENS)].tolist() == [0, END, 0, END]
    assert encoder.tokenizer.decode(tokens[scored].tolist()) == text.strip() + TOKENS[END]
    (document,) = encoder.documents([text])
    assert document[1:-1].min() >= len(TOKENS)
    assert encoder.tokenizer.decode(document[1:-1].tolist()) == text


@pytest.mark.parametrize("kind", ["idefics3", "qwen3_vl"])
def test_only_the_assistants_words_are_scored(tmp_path, pictures, kind):
    encoder = Network(vision_model(tmp_path, kind), EXACT).encoder
    first, second = (Shown(picture=each) for each in pictures)
    ((tokens, scored),) = encoder.replies(
        (
            Turn(role="user", parts=("Solve.",)),
            Turn(role="assistant", parts=("One", first, "two")),
            Turn(role="user", parts=(second,)),
            Turn(role="assistant", parts=("three",)),
        )
    )
    assert set(tokens[tokens < 0]) == {~0, ~1}
    assert encoder.tokenizer.decode(tokens[scored].tolist()) == "Onetwo<|im_end|>three<|im_end|>"


def test_a_template_without_an_end_still_teaches_the_model_to_stop(tmp_path, pictures):
    Path(vision_model(tmp_path), "chat_template.jinja").write_text(
        "{% for m in messages %}{{ m.role }}: {% for part in m.content %}"
        "{{ part.text or '<image>' }}{% endfor %} {% endfor %}"
    )
    encoder = Network(str(tmp_path), EXACT).encoder
    asked = Question(prompt="Why?", picture=pictures[0])
    samples = encoder.replies(asked.conversation("One") + asked.conversation("two"))
    written = [encoder.tokenizer.decode(tokens[scored].tolist()) for tokens, scored in samples]
    assert written == ["assistant: One<|im_end|>", "assistant: two<|im_end|>"]


def test_options_share_a_prompt_that_is_longer_than_a_pass():
    options = [np.array([7] * 300 + [end] * 5, np.int32) for end in range(4)]
    assert divide(options, 100) == [[0, 1, 2, 3]]
    assert len(divide([np.repeat(each, [1] * 300 + [60] * 5) for each in options], 100)) > 1


SEQUENCES = st.lists(st.lists(st.integers(-1, 1), min_size=1, max_size=4), min_size=1, max_size=9)


@given(SEQUENCES, st.integers(1, 40), st.integers(1, 3))
def test_in_a_tree_a_token_sees_its_own_sequence_only(short, size, processes):
    sequences = [np.repeat(np.array(each, np.int32), 5) for each in short]
    tree = grow(sequences)
    for sequence, path in zip(sequences, tree.paths, strict=True):
        assert tree.tokens[path].tolist() == sequence.tolist()
        assert np.flatnonzero(tree.ends[: path[-1] + 1] > path[-1]).tolist() == path.tolist()
    groups = divide(sequences, size, processes)
    assert all(groups)
    assert sorted(index for group in groups for index in group) == list(range(len(sequences)))
