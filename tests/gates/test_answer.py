from gates.answer import answer
from tests.samples import draft


def test_each_part_of_an_answer_is_sought_by_itself():
    chain, document = draft("example-shadow")
    opening = next(
        step.text for step in chain.steps if (step.part, step.tag) == ("solution", "TEXT")
    )
    in_parts = document.model_copy(update={"answer": f"{document.answer}\n{opening}"})
    assert all(each.passed for each in answer(chain, in_parts))
    unreached = document.model_copy(update={"answer": f"{document.answer}\nShe is 77 m away."})
    assert [each.code for each in answer(chain, unreached)] == ["missing"]
