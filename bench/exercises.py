"""The way of exercises that print only their answer: triage, the funnel, and solved chains.

The labels are model-labelled and the replies model-written. No model runs here, so the
information-gain gate is left out. Without the real books, there is only the sample book's funnel.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from bench import common
from bench.rewrites.misses import MISSES
from gates.completeness import has_working
from gates.judge import Judge, rejection
from gates.prospects import subject
from interleave.restructure.assemble import assemble_solution
from interleave.restructure.plan import Solution
from interleave.restructure.planner import Planner, PlanSettings
from interleave.restructure.units import outline
from interleave.running.screening import ExerciseSettings, Screen, ScreenSettings
from schemas.chain import Chain, Verdict
from schemas.document import Document

Row = dict[str, Any]
Reply = dict[str, Any]
PLANTED = "The result is"
JUDGE = Judge(lambda chain, document: (), Planner(PlanSettings()).examples)


@cache
def documents() -> dict[str, Document]:
    return common.documents(common.books() or common.SAMPLES, "example", "exercise")


def triage(labelled: list[Row]) -> dict[str, float]:
    """An exercise that only asks for a picture is on neither side: nothing could check it."""
    cases = [row for row in labelled if row["label"] != "asks"]
    helped = {row["id"] for row in cases if row["label"] == "helps"}
    passed = {row["id"] for row in cases if subject(documents()[row["id"]])}
    return {
        "labelled": len(labelled),
        "helped": len(helped),
        "passed": len(passed),
        "recall": round(len(helped & passed) / len(helped), 2),
        "precision": round(len(helped & passed) / len(passed), 2),
    }


def funnel() -> Counter[str]:
    """Examples are screened too, since an exercise may be the twin of one."""
    screen = Screen(ScreenSettings(), ExerciseSettings())
    outcomes = ((each, screen.before_model(each)) for each in documents().values())
    return Counter(outcome.cause or "sent" for each, outcome in outcomes if not has_working(each))


def judged(reply: Reply, document: Document) -> tuple[Chain, list[Verdict]]:
    unsolved = outline(document).unsolved()
    return JUDGE(assemble_solution(Solution.model_validate(reply), unsolved), document)


def ending(verdicts: list[Verdict]) -> str:
    failed = rejection(verdicts)
    return f"{failed.gate}/{failed.code}" if failed else "accepted"


def is_verified(verdicts: list[Verdict]) -> bool:
    """A sound solution without a picture is no chain, but it still gives decision samples."""
    return ending(verdicts) in ("accepted", "interleaved/no-image")


def wrong_answer(reply: Reply) -> Reply:
    changed = (
        MISSES[kind](reply["answer"], "") for kind in ("times_ten", "sign_flipped", "denied")
    )
    return reply | {"answer": next(each for each in changed if each != reply["answer"])}


def false_equality(reply: Reply) -> Reply:
    return reply | {"steps": [{"say": r"First, $7\cdot 8=54$."}, *reply["steps"]]}


def wrong_arithmetic(reply: Reply) -> Reply:
    """Puts a digit before the first result that follows arithmetic. The answer stays right."""
    result = re.compile(r"\d[-+/(]\d[^=$]*=-?(?=\d[\d.]*\$)")
    for place, step in enumerate(reply["steps"]):
        if result.search(step.get("say", "")):
            wrong = {"say": result.sub(r"\g<0>7", step["say"], count=1)}
            return reply | {"steps": [*reply["steps"][:place], wrong, *reply["steps"][place:]]}
    return reply


def never_reached(reply: Reply) -> Reply:
    pictures = [step for step in reply["steps"] if "say" not in step]
    return reply | {"steps": [*pictures, {"say": "I think it through and write down what I get."}]}


def planted_in(field: str) -> Callable[[Reply], Reply]:
    def plant(reply: Reply) -> Reply:
        drawings = [step for step in reply["steps"] if "draw" in step]
        if not drawings:
            return reply
        spoiled = drawings[0] | {field: f"{drawings[0][field]} {PLANTED} {reply['answer']}."}
        rest = (step for step in reply["steps"] if step is not drawings[0])
        return reply | {"steps": [spoiled, *rest]}

    return plant


SPOILERS = {each.__name__: each for each in (wrong_answer, false_equality, wrong_arithmetic)} | {
    "never_reached": never_reached,
    "answer_in_drawing": planted_in("as"),
    "answer_in_reason": planted_in("why"),
}


def survivals(spoil: Callable[[Reply], Reply], sound: list[Row]) -> Iterator[bool]:
    for row in sound:
        if (reply := spoil(row["reply"])) != row["reply"]:
            chain, verdicts = judged(reply, documents()[row["id"]])
            is_pruned = PLANTED in json.dumps(reply) and PLANTED not in chain.model_dump_json()
            yield is_verified(verdicts) and not is_pruned


def on_labelled_exercises() -> dict[str, Any]:
    labels, replies = common.rows("exercises-triage.jsonl"), common.rows("exercises-replies.jsonl")
    verdicts = {row["id"]: judged(row["reply"], documents()[row["id"]])[1] for row in replies}
    sound = [row for row in replies if is_verified(verdicts[row["id"]])]
    spoiled = {name: list(survivals(spoil, sound)) for name, spoil in SPOILERS.items()}
    return {
        "triage": {
            name: triage([row for row in labels if row["set"] == name])
            for name in ("tuning", "held-out")
        },
        "replies": {
            name: Counter(ending(verdicts[row["id"]]) for row in replies if row["set"] == name)
            for name in ("first", "second")
        },
        "spoiled": {
            name: {"tried": len(each), "kept": sum(each)} for name, each in spoiled.items()
        },
    }


def main() -> None:
    causes = funnel()
    result = on_labelled_exercises() if common.books() else {}
    result |= {"answer_only": causes.total(), "funnel": dict(causes.most_common())}
    print(json.dumps(result | {"ratio": round(causes.total() / causes["sent"], 2)}))


if __name__ == "__main__":
    main()
