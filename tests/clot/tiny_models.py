"""Real architectures with a few thousand random weights, saved as a user's model would be."""

import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
import transformers as tf
from PIL import Image
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from clot.model.processors import picture_processor, without_video
from clot.model.start import resolve

# A GPU would round float32 convolutions, and then differ from the CPU.
torch.backends.cudnn.allow_tf32 = False

TOKENS = ["<|im_start|>", "<|im_end|>", "<image>", "<video>", "<|vision_start|>", "<|vision_end|>"]
TOKENS += ["<fake_token_around_image>", "<global-img>", "<end_of_utterance>", "<soft>"]
START, END, IMAGE, VIDEO, VISION_START, VISION_END = range(6)
TEXT = {
    "vocab_size": 320,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 2048,
    "bos_token_id": START,
    "eos_token_id": END,
    "pad_token_id": END,
    # Large enough for a wrong mask or position to show.
    "initializer_range": 0.2,
}
WINDOW = {"sliding_window": 12}
_LAYERS = {"layer_types": ["sliding_attention", "full_attention"]}
_OWN = {
    "mistral": WINDOW,
    "gemma2": WINDOW | {"attn_logit_softcapping": 1.0},
    "gemma3_text": WINDOW | _LAYERS,
    "qwen3_moe": {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16},
}
_TOWER = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
    "initializer_range": 0.2,
}
_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.content is string %}{{ m.content }}{% else %}{% for part in m.content %}"
    "{% if part.type == 'image' %}PICTURE{% else %}{{ part.text }}{% endif %}"
    "{% endfor %}{% endif %}<|im_end|>{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}"
)


class Plain:
    """transformers alone, one sequence at a time, from pixels."""

    def __init__(self, name, splitting=False):
        config = tf.AutoConfig.from_pretrained(resolve(name).base)
        self.sees = hasattr(config, "vision_config")
        kind = tf.AutoModelForImageTextToText if self.sees else tf.AutoModelForCausalLM
        self.model = kind.from_pretrained(name, attn_implementation="eager", use_kernels=False)
        self.tokenizer = tf.AutoTokenizer.from_pretrained(name)
        self.processor = picture_processor(name, config) if self.sees else self.tokenizer
        if self.sees and hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = splitting
        self.tiling = {"crop_to_patches": splitting} if config.model_type == "internvl" else {}

    def inputs(self, question, reply=""):
        parts = [{"type": "image"}] * bool(question.picture)
        parts.append({"type": "text", "text": question.prompt})
        text = self.processor.apply_chat_template(
            [{"role": "user", "content": parts}], add_generation_prompt=True, tokenize=False
        )
        shown = {"images": [Image.open(question.picture)]} if question.picture else {}
        return self.processor(text=[text + reply], **shown, **self.tiling, return_tensors="pt")

    def scores(self, question, reply):
        inputs, count = self.inputs(question, reply), len(self.tokenizer.encode(reply))
        scores = self.model(**inputs).logits[0, -count - 1 : -1].log_softmax(-1)
        return scores.gather(1, inputs["input_ids"][0, -count:, None])

    def likelihood(self, question, option):
        return self.scores(question, option).sum().item()

    def reply(self, question):
        inputs = self.inputs(question)
        written = self.model.generate(**inputs, max_new_tokens=5, eos_token_id=END)
        new = written[0, inputs["input_ids"].shape[1] :]
        return self.tokenizer.decode(new, skip_special_tokens=True).strip()


def text_model(folder: Path, kind: str = "llama", tokenizer=None) -> str:
    torch.manual_seed(0)
    sizes = {key: TEXT[key] for key in TEXT if kind != "gpt2" or "head_dim" not in key}
    config = tf.AutoConfig.for_model(kind, **sizes, **_OWN.get(kind, {}))
    if tokenizer:
        config.update({"vocab_size": len(tokenizer), "eos_token_id": tokenizer.eos_token_id})
    tf.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    (tokenizer or _tokenizer()).save_pretrained(folder)
    return str(folder)


def stock_template(name: str) -> str:
    """A model's own chat template, from TRL's copies."""
    return (
        Path(find_spec("trl").origin)
        .with_name("chat_templates")
        .joinpath(f"{name}.jinja")
        .read_text("utf-8")
    )


def stock_tokenizer(name: str):
    """Of bytes, with a stock template and the tokens that mark its turns."""
    tokenizer = _tokenizer()
    tokenizer.chat_template = source = stock_template(name)
    tokenizer.add_tokens(sorted(set(re.findall(r"<[|/\w]*\w[|\w]*>", source))))
    return tokenizer


def vision_model(folder: Path, kind: str = "llava") -> str:
    torch.manual_seed(0)
    family = _qwen if kind.startswith("qwen") else _FAMILIES[kind]
    settings, processor = family(kind)
    config = tf.AutoConfig.for_model(kind, initializer_range=0.2, **settings)
    model = tf.AutoModelForImageTextToText.from_config(config)
    for weight in model.parameters():
        if weight.ndim == 2 and not weight.any():
            torch.nn.init.normal_(weight)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def noise(file: Path, seed: int, size: tuple[int, int] = (48, 64)) -> str:
    pixels = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    Image.fromarray(pixels).resize(size).save(file)
    return str(file)


def _tokenizer(**named: str):
    pieces = [*TOKENS, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(TOKENS)
    return tf.TokenizersBackend(
        tokenizer_object=backend,
        bos_token=TOKENS[START],
        eos_token=TOKENS[END],
        pad_token=TOKENS[END],
        chat_template=_TEMPLATE,
        extra_special_tokens=named,
    )


def _template(picture: str = "<image>") -> str:
    return _TEMPLATE.replace("PICTURE", picture)


def _llava(kind):
    sizes = {"size": {"shortest_edge": 32}, "crop_size": {"height": 32, "width": 32}}
    grids = {"image_grid_pinpoints": [[32, 64], [64, 32]]} if kind == "llava_next" else {}
    images = tf.LlavaNextImageProcessorPil if grids else tf.CLIPImageProcessorPil
    processor = (tf.LlavaNextProcessor if grids else tf.LlavaProcessor)(
        images(**sizes, **grids),
        _tokenizer(),
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=_template(),
    )
    towers = {"text_config": TEXT | {"model_type": "llama"}}
    towers["vision_config"] = _TOWER | {"model_type": "clip_vision_model"}
    return towers | grids | {"image_token_index": IMAGE}, processor


def _idefics(_):
    images = tf.Idefics3ImageProcessorPil(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    processor = tf.Idefics3Processor(
        images, _tokenizer(), image_seq_len=4, chat_template=_template()
    )
    towers = {"text_config": TEXT | {"model_type": "llama"}, "vision_config": _TOWER}
    return towers | {"image_token_id": IMAGE, "pad_token_id": END, "scale_factor": 2}, processor


def _gemma(_):
    named = {"boi_token": "<image>", "eoi_token": "<video>", "image_token": "<soft>"}
    processor = tf.Gemma3Processor(
        tf.Gemma3ImageProcessorPil(size={"height": 32, "width": 32}),
        _tokenizer(**named),
        chat_template=_template(),
        image_seq_length=4,
    )
    towers = {"text_config": TEXT | WINDOW | _LAYERS, "vision_config": _TOWER}
    return towers | {
        "image_token_index": TOKENS.index("<soft>"),
        "mm_tokens_per_image": 4,
    }, processor


def _internvl(_):
    named = {"start_image_token": "<|vision_start|>", "end_image_token": "<|vision_end|>"}
    processor = without_video(tf.InternVLProcessor)(
        tf.GotOcr2ImageProcessorPil(size={"height": 32, "width": 32}),
        _tokenizer(**named, context_image_token="<image>", video_token="<video>"),
        None,
        image_seq_length=4,
        chat_template=_template("<image>{{ '\\n' }}"),
    )
    towers = {"text_config": TEXT | {"model_type": "qwen2"}, "vision_config": _TOWER}
    own = {"image_token_id": IMAGE, "image_seq_length": 4, "tie_word_embeddings": False}
    return towers | own, processor


def _qwen(kind):
    processor = without_video(tf.PROCESSOR_MAPPING[tf.CONFIG_MAPPING[kind]])(
        tf.Qwen2VLImageProcessorPil(
            patch_size=8, size={"shortest_edge": 256, "longest_edge": 4096}
        ),
        _tokenizer(image_token="<image>", video_token="<video>"),
        None,
        chat_template=_template("<|vision_start|><image><|vision_end|>"),
    )
    tower = {"depth": 2, "num_heads": 2, "patch_size": 8, "initializer_range": 0.2}
    if kind == "qwen2_vl":
        tower |= {"embed_dim": 16, "hidden_size": 32}
    else:
        tower |= {"hidden_size": 16, "intermediate_size": 16, "out_hidden_size": 32}
    if kind == "qwen3_vl":
        tower |= {"deepstack_visual_indexes": [0, 1], "num_position_embeddings": 16}
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    return {
        "text_config": TEXT | {"rope_parameters": rope},
        "vision_config": tower,
        "image_token_id": IMAGE,
        "video_token_id": VIDEO,
        "vision_start_token_id": VISION_START,
        "vision_end_token_id": VISION_END,
    }, processor


_FAMILIES = {
    "llava": _llava,
    "llava_next": _llava,
    "idefics3": _idefics,
    "gemma3": _gemma,
    "internvl": _internvl,
}
