"""When-to-draw samples, and the direct test that supplies some of them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from interleave.gating.direct_test import final_result
from interleave.publishing.decisions import Decisions
from interleave.restructure.planner import Planner, PlanSettings
from interleave.running.chain_maker import ChainMaker
from interleave.storage.corpus import rebuild_corpus
from schemas.chain import Chain, Step, Verdict
from schemas.models import Reply
from schemas.outcome import Outcome
from schemas.tagged import parse_tagged
from tests.samples import PLANS, sample_documents

DOCUMENT = sample_documents()["example-shadow"]


def outcome(draws, words=20, then="So the sum is 7.", reason=None, document=DOCUMENT, **fields):
    reason = reason or f"Reason {'x' * words}."
    steps = [
        {"tag": "TEXT", "text": "word " * words},
        {"tag": "DECISION", "text": reason, "needs": 2 if draws else None},
        *[{"tag": "IMAGE", "text": "A dot.", "role": "reasoning"}] * draws,
        {"tag": "TEXT", "text": then},
    ]
    chain = Chain(steps=[Step(id=at, author="model", **step) for at, step in enumerate(steps)])
    fields = {"status": "accepted"} | fields
    return Outcome(id=f"d{words}", source="s", document=document, chain=chain, **fields)


@pytest.fixture
def samples(tmp_path):
    def made_from(*outcomes, quota=None):
        with rebuild_corpus(tmp_path) as corpus:
            for place, each in enumerate(outcomes):
                corpus.put(place, each)
            decisions = Decisions(corpus, 0.05, quota)
            for place, each in corpus.placed():
                decisions.offer(place, each)
            return list(decisions.rows(len))

    return made_from


def test_each_sample_that_draws_is_paired_with_the_nearest_that_does_not(samples):
    in_words = {"status": "rejected", "cause": "interleaved/no-image"}
    others = [outcome(False, words, **in_words) for words in (5, 21, 24)]
    drawn, plain = samples(outcome(True, 20), outcome(True, 90), *others)
    assert (drawn["id"], plain["id"]) == ("d20#1", "d21#1")
    assert list(dict(parse_tagged(drawn["text"]))) == ["CONTEXT", "DECISION", "IMAGE", "CONTINUE"]
    assert list(dict(parse_tagged(plain["text"]))) == ["CONTEXT", "DECISION", "CONTINUE"]
    assert drawn["section"] == DOCUMENT.section


@pytest.mark.parametrize(
    "other",
    [
        outcome(False, 21, then="The arrow points left of the axis."),
        outcome(False, 21, document=sample_documents()["example-lamp"]),
        outcome(False, 21, document=DOCUMENT.model_copy(update={"attribution": "Another book"})),
        outcome(False, 21, status="rejected", cause="answer/missing"),
    ],
    ids=["spatial step", "the book draws", "another source", "bad chain"],
)
def test_no_sample_says_that_words_are_enough_without_evidence(samples, other):
    assert samples(outcome(True, 20), other) == []


def test_the_direct_test_is_evidence(samples):
    tested = Verdict(gate="direct", passed=False, code="adds-nothing", step=1)
    other = outcome(False, 21, then="The arrow points left of the axis.", verdicts=[tested])
    assert len(samples(outcome(True, 20), other)) == 2


def test_a_stock_reason_is_used_three_times_at_most(samples):
    drawing = [outcome(True, words, reason="It helps.") for words in range(20, 26)]
    assert len(samples(*drawing, *(outcome(False, words) for words in range(20, 26)))) == 6


class Solver:
    """Gets the lamp's height right with the drawing, and without it only if `able`."""

    def __init__(self, able):
        self.able = able

    async def complete(self, request):
        wanted, shown = request.json_schema["properties"], request.messages[-1].content
        reply = PLANS["example-shadow"]
        if "no_picture" in wanted:
            reply = {"no_picture": "The ray and the shadow need no sketch to compare their sides."}
        elif "working" in wanted:
            assert "5.4" not in shown
            reply = {
                "working": "",
                "answer": "540 cm" if self.able or "[IMAGE]" in shown else "3 m",
            }
        return Reply(text=json.dumps(reply), finish="stop", prompt_tokens=1, completion_tokens=1)


@pytest.mark.parametrize("able", [False, True])
def test_the_direct_test_prunes_only_an_image_that_adds_nothing(judge, able):
    screened = Outcome(id="shadow", source="s", status="accepted", document=DOCUMENT)
    with ThreadPoolExecutor(1) as threads:
        maker = ChainMaker(Solver(able), Planner(PlanSettings()), judge, 2, len, threads)
        made = asyncio.run(maker.make(screened))
    (direct,) = (each for each in made.verdicts if each.gate == "direct")
    assert direct.scores == {"with_image": 1, "without": able}
    assert made.cause == ("interleaved/no-image" if able else "")
    (decision,) = (step for step in made.chain.steps if step.tag == "DECISION")
    assert decision.text.startswith("The ray" if able else "The post")


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ("The lamp is 5.4 m above the ground.", "5.4 m"),
        ("There are 17 ways in all.", "17"),
        ("So $h = 2 + 5 = 7$.", "$7$"),
        ("At $x = 2$ it is $7$.", None),
        ("The sides are 14 and 12.", None),
        ("It is shown in Figure 1.", None),
    ],
)
def test_the_direct_test_needs_one_clear_result(ending, result):
    assert final_result(DOCUMENT.model_copy(update={"answer": ending})) == result


def test_a_quota_keeps_whole_pairs(samples):
    made = [outcome(draws, words + draws) for words in (20, 40, 80) for draws in (True, False)]
    assert len(samples(*made)) == 6
    assert sorted(row["draws"] for row in samples(*made, quota=4)) == [False, False, True, True]
