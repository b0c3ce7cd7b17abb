"""The stage that makes instruction data."""

from collections import Counter

from clot.data import instructions as lessons
from clot.data.conditions import NOUNS_FOLDER, noun_pool, pool_file
from clot.data.contests import read_contests
from clot.data.distractors import Distractors
from clot.recipe import Recipe
from clot.stages.inputs import DEFAULTS, Place, needed
from clot.stages.reports import Data
from schemas.files import user_path

INSTRUCTIONS_FILE = "instructions.jsonl"
DIRECT_FILE = "direct.jsonl"


def instructions(
    contests: Place, model: Place, out: Place, *, recipe: Recipe = DEFAULTS, progress: bool = False
) -> Data:
    """Writes the instruction data, the direct baseline's data and the noun pool."""
    folder, left_out = user_path(out), Counter[str]()
    train, _, held_out = read_contests(user_path(contests), left_out)
    needed(train, f"{contests} holds no usable training prompt", left_out)
    context = recipe.context(folder, progress)
    distractors = Distractors(str(model), recipe.distractors, context, left_out, held_out)
    made = lessons.instructions(train, recipe.instructions, distractors, recipe.seed, left_out)
    needed(made, "no example could be made", left_out)
    lessons.write_instructions(folder / INSTRUCTIONS_FILE, made, context)
    direct = lessons.direct(train, recipe.instructions)
    lessons.write_instructions(folder / DIRECT_FILE, direct, context)
    pool = noun_pool(train, recipe.instructions.answers)
    for language, nouns in pool.items():
        context.processes.write(pool_file(folder / NOUNS_FOLDER, language), nouns)
    return Data(
        file=folder / INSTRUCTIONS_FILE,
        prompts=len(train),
        examples=Counter(each.kind for each in made),
        nouns={language: len(nouns) for language, nouns in pool.items() if nouns},
        left_out=left_out,
        unjudged=sum(each.screened_by != "model" for each in train),
    )
