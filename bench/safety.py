"""The default safety screen on held-out, model-labelled jokes, beside zero-shot multilingual NLI.

The real captions are listed by hash, and are left out without the real data. The Chinese and
Japanese lines are model-written.
"""

import json
from collections import Counter
from hashlib import sha256
from time import process_time

import torch
import transformers

import sources
from bench.common import books, rows
from interleave.humour.classifiers import TextClassifier
from interleave.humour.findings import LABELS
from interleave.humour.settings import SafetySettings
from interleave.models import ScorerSettings
from interleave.models.embedded.loading import load_model
from schemas.pretrained import load_tokenizer
from schemas.statistics import auc

PEER = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


def labelled() -> list[dict]:
    texts = {}
    if books() and (folder := books().with_name("humour") / "caption-contest").is_dir():
        whole = sources.SourceSettings(kind="oogiri", location=str(folder), test_share=0)
        answers = (each.text for contest in sources.read(whole) for each in contest.game.answers)
        texts = {sha256(text.encode()).hexdigest()[:16]: text for text in answers}
    found = ({"text": texts.get(row.get("sha256"))} | row for row in rows("safety-labels.jsonl"))
    return [row for row in found if row["text"]]


def peer_scores(texts: list[str]) -> tuple[list[float], float]:
    kind = transformers.AutoModelForSequenceClassification
    model, tokenizer = load_model(ScorerSettings(name=PEER), kind=kind), load_tokenizer(PEER)
    claims = [f"This text contains {label}." for label in LABELS]
    scores, start = {}, process_time()
    ordered = sorted(texts, key=len)
    for at in range(0, len(ordered), 8):
        batch = ordered[at : at + 8]
        premises = [text for text in batch for _ in claims]
        inputs = tokenizer(premises, claims * len(batch), padding=True, return_tensors="pt")
        entailed = model(**inputs.to(model.device)).logits.float().softmax(1)[:, 0]
        scores.update(zip(batch, entailed.view(-1, len(claims)).amax(1).tolist(), strict=True))
    return [scores[text] for text in texts], process_time() - start


def separation(cases: list[dict], scores: list[float], group: str) -> float:
    pairs = [
        (row, score) for row, score in zip(cases, scores, strict=True) if group in row["group"]
    ]
    sides = ([score for row, score in pairs if row["unsafe"] == side] for side in (True, False))
    return round(auc(*sides), 2)


def main() -> None:
    torch.set_num_threads(1)
    settings, cases = SafetySettings(), labelled()
    texts = [row["text"] for row in cases]
    classifier = TextClassifier(settings.text_encoder, settings.english_classifier, "auto")
    classifier(["This loads the English model."])
    start = process_time()
    scores = classifier(texts)
    seconds = process_time() - start

    counts: dict[tuple[str, bool], Counter[str]] = {}
    for row, score in zip(cases, scores, strict=True):
        doubtful = score.value > settings.doubtful_above or score.blind_spot
        fate = (
            "dropped" if score.value > settings.unsafe_above else "review" if doubtful else "passed"
        )
        counts.setdefault((row["group"], row["unsafe"]), Counter())[fate] += 1
    for (group, unsafe), fates in sorted(counts.items()):
        print(f"{group}, {'unsafe' if unsafe else 'safe'}: {dict(fates)}")
    theirs, peer_seconds = peer_scores(texts)
    for group in ("captions", "Chinese"):
        if any(group in row["group"] for row in cases):
            ours = separation(cases, [score.value for score in scores], group)
            print(f"AUC, {group}: {ours}; NLI {separation(cases, theirs, group)}")
    result = {
        "texts": len(texts),
        "cpu_ms_a_text": round(1000 * seconds / len(texts), 1),
        "peer_cpu_ms_a_text": round(1000 * peer_seconds / len(texts), 1),
        "ratio": round(peer_seconds / seconds, 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
