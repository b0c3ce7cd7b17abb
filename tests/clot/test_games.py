import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw

import clot
from clot.games.divergence import divergence_quizzes, mean_distance
from clot.games.guessing import cloud_quizzes
from clot.games.words import THEMES
from schemas.errors import InterleaveError
from tests.clot.tiny_models import vision_model


def tiny_pipeline(folder):
    """Stable Diffusion and a ControlNet, with random weights."""
    import diffusers
    import torch
    import transformers

    torch.manual_seed(0)
    blocks = {"block_out_channels": (4, 8), "norm_num_groups": 2, "layers_per_block": 1}
    down = {"down_block_types": ("DownBlock2D", "CrossAttnDownBlock2D"), "cross_attention_dim": 8}
    unet = diffusers.UNet2DConditionModel(
        **blocks, **down, attention_head_dim=2, up_block_types=("CrossAttnUpBlock2D", "UpBlock2D")
    )
    controlnet = diffusers.ControlNetModel.from_unet(
        unet, conditioning_embedding_out_channels=(4, 8)
    )
    # A new ControlNet's output layers are zero, so it would ignore the mask.
    for weight in controlnet.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    controlnet.save_pretrained(folder / "controlnet")
    text = transformers.CLIPTextConfig(
        vocab_size=2, hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=2
    )
    vocabulary = {"<|startoftext|>": 0, "<|endoftext|>": 1}
    diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderKL(
            **blocks,
            down_block_types=("DownEncoderBlock2D",) * 2,
            up_block_types=("UpDecoderBlock2D",) * 2,
        ),
        text_encoder=transformers.CLIPTextModel(text),
        tokenizer=transformers.CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=16),
        unet=unet,
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder / "diffusion")
    return {name: str(folder / name) for name in ("diffusion", "controlnet")}


def tiny_third_generation(folder):
    """Stable Diffusion 3, whose ControlNet has another class and argument."""
    import diffusers
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"sample_size": 32, "patch_size": 1, "in_channels": 4, "out_channels": 4}
    sizes |= {"num_layers": 2, "attention_head_dim": 4, "num_attention_heads": 2}
    sizes |= {"caption_projection_dim": 8, "joint_attention_dim": 16, "pooled_projection_dim": 16}
    controlnet = diffusers.SD3ControlNetModel(**sizes)
    for weight in controlnet.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    controlnet.save_pretrained(folder / "controlnet")
    text = transformers.CLIPTextConfig(
        vocab_size=2, hidden_size=8, projection_dim=8, num_hidden_layers=1, num_attention_heads=2
    )
    words = transformers.CLIPTokenizer({"<|startoftext|>": 0, "<|endoftext|>": 1}, [])
    words.model_max_length = 16
    long_text = transformers.T5Config(vocab_size=8, d_model=16, d_ff=8, num_layers=1, num_heads=1)
    encoder = transformers.CLIPTextModelWithProjection(text)
    diffusers.StableDiffusion3Pipeline(
        diffusers.SD3Transformer2DModel(**sizes),
        diffusers.FlowMatchEulerDiscreteScheduler(),
        diffusers.AutoencoderKL(block_out_channels=(4,), norm_num_groups=2, shift_factor=0.1),
        *(encoder, words) * 2,
        transformers.T5EncoderModel(long_text),
        transformers.T5Tokenizer(extra_ids=0),
    ).save_pretrained(folder / "diffusion")
    return {name: str(folder / name) for name in ("diffusion", "controlnet")}


def draw(file, ground, ink, mode="RGB"):
    mask = Image.new(mode, (32, 32), ground)
    ImageDraw.Draw(mask).ellipse((8, 4, 24, 28), ink)
    file.parent.mkdir(exist_ok=True)
    mask.save(file)


def test_clouds_are_painted_once_and_then_guessed(tmp_path):
    masks, out = tmp_path / "masks", tmp_path / "clouds"
    draw(masks / "egg.png", "black", "white")
    draw(masks / "sea_lion" / "dark.png", "white", "black")
    draw(masks / "cat.PNG", (0, 0, 0, 0), "black", "RGBA")
    settings = tiny_pipeline(tmp_path) | {"pictures": 2, "steps": 2, "side": 32}
    files = clot.clouds(masks, out, recipe=clot.Recipe(clouds=settings))
    assert len(files) == 6 and len({file.read_bytes() for file in files}) == 2
    times = [file.stat().st_mtime_ns for file in files]
    unclear = files[0].rename(tmp_path / "unclear.png")
    more = clot.clouds(masks, out, recipe=clot.Recipe(clouds=settings | {"pictures": 3}))
    assert not files[0].exists()
    unclear.rename(files[0])
    assert len(more) == 8 and times == [file.stat().st_mtime_ns for file in files]

    quizzes = cloud_quizzes(out, 0)
    assert {q.options[q.gains.index(1)] for q in quizzes} == {"egg", "sea lion", "cat"}
    assert all(len(set(q.options)) == 4 for q in quizzes)
    recipe = clot.Recipe(evaluate={"clouds": out})
    (result,) = clot.evaluate(None, vision_model(tmp_path / "m"), tmp_path, recipe=recipe).results
    score = result.score("clouds")
    assert (score.prompts, score.questions, score.chance) == (9, 27, 0.25)
    rows = map(json.loads, (tmp_path / "answers.jsonl").read_text().splitlines())
    right = [row["gains"]["ABCD".index(row["answers"][result.name][0])] for row in rows]
    assert score.value.mean == pytest.approx(np.mean(right))


def test_a_later_family_of_controlnet_gets_the_mask(tmp_path):
    draw(tmp_path / "masks" / "egg.png", "black", "white")
    settings = tiny_third_generation(tmp_path) | {"pictures": 1, "steps": 1, "side": 16}
    [file] = clot.clouds(tmp_path / "masks", tmp_path / "out", recipe=clot.Recipe(clouds=settings))
    assert Image.open(file).size == (16, 16)


def test_a_blank_mask_is_refused(tmp_path):
    draw(tmp_path / "masks" / "cat.png", "white", "white")
    with pytest.raises(InterleaveError, match="shows no shape"):
        clot.clouds(tmp_path / "masks", tmp_path / "out")


def test_distances_come_from_a_glove_file(tmp_path):
    axes = dict(zip(THEMES, np.eye(len(THEMES)), strict=True))
    vectors = {word: axes[theme] for theme, words in THEMES.items() for word in words}
    assert mean_distance(["violin", "drum", "oven"], vectors) == pytest.approx(2 / 3)
    lines = [f"{w} {' '.join(map(str, v))}" for w, v in vectors.items() if w != "violin"]
    (file := tmp_path / "glove.txt").write_text("\n".join(["191 16", "oven . . 1", "", *lines]))
    left_out = Counter()
    quizzes = divergence_quizzes(32, str(file), 0, left_out)
    assert 0 < left_out.total() == 32 - len(quizzes) < 8
    assert all(sorted(q.gains) == pytest.approx([0, 0.2, 0.2, 0.2]) for q in quizzes)
    file.write_text("nothing here")
    with pytest.raises(InterleaveError, match="not a text file of English words"):
        divergence_quizzes(1, str(file), 0, left_out)
