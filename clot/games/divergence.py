"""The Divergent Association Task: add the word that lies farthest from nine others."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from clot.data.quiz import Quiz, shuffled
from clot.games.words import THEMES
from clot.prompts import WORDING
from schemas.errors import InterleaveError
from schemas.pretrained import load_tokenizer, load_weights

_GIVEN, _OPTIONS = 9, 4

Vectors = Mapping[str, NDArray[np.float32]]


def divergence_quizzes(count: int, source: str, seed: int, left_out: Counter[str]) -> list[Quiz]:
    words = [word for theme in THEMES.values() for word in theme]
    is_file = Path(source).is_file()
    vectors = _read_vectors(Path(source), set(words)) if is_file else _encode(source, words)
    quizzes = []
    for number in range(count):
        random = Random(f"{seed} {number}")
        theme = list(THEMES)[number % len(THEMES)]
        *given, near = random.sample(THEMES[theme], _GIVEN + 1)
        far = random.sample([word for word in words if word not in THEMES[theme]], _OPTIONS - 1)
        if not all(word in vectors for word in (*given, near, *far)):
            left_out["divergence questions with a word that has no vector"] += 1
            continue
        scored = [(word, mean_distance([*given, word], vectors)) for word in (near, *far)]
        options, gains = shuffled(scored, random)
        text = WORDING["games"]["divergence"].format(words=", ".join(given))
        quizzes.append(
            Quiz(
                group=theme,
                task="DAT",
                language="en",
                kind="divergence",
                text=text,
                options=options,
                gains=gains,
            )
        )
    return quizzes


def mean_distance(words: Sequence[str], vectors: Vectors) -> float:
    """The mean cosine distance over all pairs."""
    rows = np.stack([vectors[word] / np.linalg.norm(vectors[word]) for word in words])
    return float(1 - (rows @ rows.T)[np.triu_indices(len(words), 1)].mean())


def _read_vectors(file: Path, words: set[str]) -> Vectors:
    """GloVe's text format, or word2vec's: on each line a word, then its numbers."""
    vectors: dict[str, NDArray[np.float32]] = {}
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            word, *rest = line.split(maxsplit=1) or [""]
            if word in words and word not in vectors and rest:
                try:
                    vectors[word] = np.array(rest[0].split(), np.float32)
                except ValueError:
                    continue  # GloVe has entries of several words.
    usable = {w: v for w, v in vectors.items() if np.isfinite(v).all() and v.any()}
    if len({len(vector) for vector in usable.values()}) != 1:
        raise InterleaveError(f"{file} is not a text file of English words, each with its vector")
    return usable


def _encode(name: str, words: Sequence[str]) -> Vectors:
    from transformers import AutoModel

    inputs = load_tokenizer(name)(list(words), padding=True, return_tensors="pt")
    states = load_weights(AutoModel, name, "cpu", "float32")(**inputs).last_hidden_state
    pooled = (states * inputs["attention_mask"][..., None]).sum(1)
    return dict(zip(words, pooled.numpy(), strict=True))
