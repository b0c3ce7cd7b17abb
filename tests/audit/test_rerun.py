"""A rejection, through the real writer, critic and scheduler. The replies are model-written."""

import interleave
from bench.audit.runs import SAMPLES
from interleave.audit.audited import AuditedRun
from interleave.audit.views import gates_view
from tests.audit.helpers import ACCEPT, LEAK, batch, in_shards, judge
from tests.servers import completion, mock_server

CHAIN = r"""[QUESTION] A lamp hangs at rest from two light cables. Find the tension in each, with $g = 9.80\,\text{m/s}^2$.
[GIVEN Figure 1] A 12.0 kg lamp hangs from a knot. Cable 1 meets the ceiling at 30° on the left, and cable 2 at 60° on the right.
[DECISION] I cannot tell which parts of the tensions oppose each other, so I draw the forces on the knot.
[IMAGE Figure 2] $T_1$ points up and left at 30°, $T_2$ up and right at 60°, and the weight down. Dashed lines split each tension along the axes.
[TEXT] Only two components are horizontal, so $T_2\cos 60^\circ = T_1\cos 30^\circ$ and $T_2 = \sqrt{3}T_1$.
[TEXT] WORKING
[ANSWER] """  # noqa: E501
ANSWER = "58.8 N in cable 1 and 102 N in cable 2."
SLIP = "The tension is 58.8 N in cable 1 and 102 N in cable 2."
WORKING = rf"The upward components carry the weight, so $2T_1 = mg$. {SLIP}"


def run_lamp(folder, working=WORKING, answer=ANSWER, **writing):
    def reply(request):
        system, rest = str(request["messages"][0]), str(request["messages"][1:])
        if "[VERDICT]" in system:
            needed = (
                "[IMAGE 2] needed: It gives the angles.\n[IMAGE 4] needed: It pairs the components."
            )
            gap = "[FAULT 6] incoherent: It never balances the weight.\n[VERDICT] reject"
            return completion(f"{needed}\n{'[VERDICT] accept' if 'carry the' in rest else gap}")
        if "two light cables" not in rest:
            return completion("[SKIP] It is not the lamp.")
        steps = CHAIN.replace("WORKING", working if "never balances" in rest else SLIP)
        return completion(steps + answer)

    with mock_server(reply) as server:
        recipe = interleave.Recipe(
            sources=[{"kind": "openstax", "location": str(SAMPLES), "forms": ["example"]}],
            model={"name": server.model, "base_url": server.base_url},
            writer={"triage": False, **writing},
            gates={"planted_faults": 0},
        )
        return interleave.run(recipe, folder)


def test_a_chain_that_is_written_anew_waits_for_its_reviewer(tmp_path):
    assert run_lamp(tmp_path).accepted == 1
    shown = gates_view(AuditedRun(tmp_path).outcome(*batch(tmp_path)), (), {})
    assert "It pairs the components" in shown and "It never balances" in shown
    judge(tmp_path, "ann", batch(tmp_path), [LEAK])
    report = run_lamp(tmp_path, f"Next, I look up. {WORKING}", temperature=0.11)
    assert "review/held" in {each.cause for each in report.causes} and not in_shards(tmp_path)
    judge(tmp_path, "ann", batch(tmp_path), [ACCEPT])
    assert interleave.review_summary(tmp_path).held == 0 and len(in_shards(tmp_path)) == 1


def test_a_verdict_does_not_outlast_a_change_of_the_short_answer_alone(tmp_path):
    run_lamp(tmp_path)
    judge(tmp_path, "ann", batch(tmp_path), [ACCEPT])
    steps = interleave.show(tmp_path).chain.steps
    run_lamp(tmp_path, answer="About 58.8 N and 102 N.", temperature=0.11)
    assert interleave.show(tmp_path).chain.steps == steps
    summary = interleave.review_summary(tmp_path)
    assert (summary.overall.drawn, summary.overall.judged, summary.outdated) == (1, 0, 1)
