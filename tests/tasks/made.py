import json

from interleave.rendering.faults import Fault
from interleave.rendering.jobs import from_own_specs
from sources.tasks.reader import Task, generate

LEVELS = 1, 2, 3, 4, 5


def chain_of(family, level, number, language="en", seed=0):
    return generate(Task(family, level, language, seed, number)).chain


def specs(chain):
    return [json.dumps(step.spec) for step in chain.steps if step.tag == "IMAGE"]


def pictures(chain, figure=None):
    pngs = from_own_specs(specs(chain), figure)
    assert not isinstance(pngs, Fault), pngs
    return pngs
