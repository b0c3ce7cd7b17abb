"""Small contests whose every answer says where it belongs, and stand-ins that follow a rule."""

from pathlib import Path

from PIL import Image

from schemas.humour import Answer, Contest

THINGS = {
    "train": ["otter", "ladder", "violin", "pirate", "lemon", "castle"],
    "test": ["walrus", "trumpet", "wizard", "onion", "tractor", "dentist"],
}


def contest(name, split="train", likes=(60, 50, 40, 30, 20, 10), **more):
    answers = [
        Answer(text=f"The {thing} left {name}-{at}.", likes=count)
        for at, (thing, count) in enumerate(zip(THINGS[split], likes, strict=False))
    ]
    own = {"task": "T2T", "language": "en", "question": f"Why {name}?", "answers": answers}
    shared = dict.fromkeys(("source", "section", "licence", "attribution", "origin"), "made")
    return Contest(id=name, split=split, **shared, **own | more)


def pictured(folder: Path, name, split, shade):
    Image.new("RGB", (40, 40), (shade, 255 - shade, shade * 7 % 255)).save(folder / f"{name}.png")
    return contest(name, split, task="I2T", question="", picture=str(folder / f"{name}.png"))


def saved(folder: Path, contests) -> Path:
    lines = [each.model_dump_json() + "\n" for each in contests]
    (folder / "contests.jsonl").write_text("".join(lines), encoding="utf-8")
    return folder


class RuledDistractors:
    def literal(self, contests):
        return {each.id: f"literal {each.id}" for each in contests}

    def rewritten(self, answers):
        return {(each.language, text): f"rewritten {text}" for each, text in answers}


class RuledModel:
    """Likes the options that `taste` scores highest, wherever they stand."""

    def __init__(self, taste, reply=lambda prompt, number: f"idea {number}"):
        self.taste, self.reply, self.prompts = taste, reply, []

    def write(self, jobs, *_, **__):
        self.prompts += [text for job in jobs for text in job.texts]
        return [[self.reply(text, at) for at, text in enumerate(job.texts)] for job in jobs]

    def fills(self, reply, max_tokens):
        return len(reply) >= max_tokens

    def weigh(self, jobs, _):
        self.prompts += [job.texts[0] for job in jobs]
        listed = [dict(line.partition(". ")[::2] for line in j.texts[0].splitlines()) for j in jobs]
        return [
            [self.taste(options[letter]) for letter in job.texts[1:]]
            for job, options in zip(jobs, listed, strict=True)
        ]
