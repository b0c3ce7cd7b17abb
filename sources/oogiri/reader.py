"""Tables of rated answers in; a Document for each prompt in each language out."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.humour import Contest, document_of, with_game
from sources.gallery import Gallery
from sources.oogiri.grouping import Group, Prompt, add_rows, digest, prompt_of
from sources.oogiri.holding_out import hold_out
from sources.oogiri.likeness import fingerprints
from sources.oogiri.locations import locate, terms
from sources.oogiri.rows import BadRow, Row, read_rows
from sources.paths import LINKED_FOLDER, is_linked_folder, shown_path
from sources.settings import SourceSettings
from sources.texts import Refusal


class _Reading(NamedTuple):
    root: Path
    prompts: list[Prompt]
    unreadable: list[Unreadable]


def read(settings: SourceSettings) -> Iterator[Document | Unreadable]:
    """Each row ends as an answer, an omission of its document, or an `Unreadable`.

    The exceptions are the rows of other `languages` and `tasks`. Their test prompts still count.
    """
    reading = _read(settings)
    others = [_read(each) for each in settings.beside if each.kind == "oogiri"]
    tests = [prompt for each in (reading, *others) for prompt in each.prompts if prompt.is_test]
    hold_out(reading.prompts, tests)
    return _documents(reading, settings)


def _read(settings: SourceSettings) -> _Reading:
    location = locate(settings.location)
    gallery = Gallery(location.root)
    groups: dict[object, Group] = {}
    unreadable, faults = [], []
    for table in location.tables:
        name = shown_path(table.relative_to(location.root))
        try:
            if is_linked_folder(table):
                raise Refusal(f"it {LINKED_FOLDER}")
            rows = list(read_rows(table, settings.columns))
        except Refusal as error:
            faults.append(reason := f"{name}: {error}")
            unreadable.append(Unreadable(id=f"oogiri:{name}", source="oogiri", reason=reason))
            continue
        for bad in (row for row in rows if isinstance(row, BadRow)):
            reason = f"{name} line {bad.line}: {bad.reason}"
            unreadable.append(
                Unreadable(id=f"oogiri:{name}#{bad.line}", source="oogiri", reason=reason)
            )
        good = [row for row in rows if isinstance(row, Row)]
        add_rows(groups, good, table, terms(location, table, good, settings.licence), gallery)
    if len(faults) == len(location.tables):
        raise InterleaveError(faults[0])
    prompts = [prompt_of(group, settings.test_share) for group in groups.values()]
    _look_at(prompts)
    return _Reading(location.root, prompts, unreadable)


def _look_at(prompts: list[Prompt]) -> None:
    shown = [(each, each.picture) for each in prompts if each.picture and each.needs_picture]
    found = fingerprints(sorted({picture for _, picture in shown}))
    for prompt, picture in shown:
        if isinstance(result := found[picture], bytes):
            prompt.fingerprint = result
        else:
            prompt.omit("bad-picture", f"{Path(picture).name}: {result}")


def _documents(reading: _Reading, settings: SourceSettings) -> Iterator[Document | Unreadable]:
    yield from reading.unreadable
    names = Counter(map(_name, reading.prompts))
    seen = Counter[str]()
    for prompt in reading.prompts:
        if prompt.language not in settings.languages or prompt.task not in settings.tasks:
            continue
        name = _name(prompt)
        if names[name] > 1:
            name += "-" + digest(f"{prompt.key} {prompt.question}").hex()[:8]
        seen[name] += 1
        name += f"~{seen[name]}" if seen[name] > 1 else ""
        contest = Contest(
            id=f"oogiri:{name}",
            source="oogiri",
            section=f"oogiri:{digest(prompt.key).hex()[:16]}",
            licence=prompt.group.terms.licence,
            attribution=prompt.group.terms.attribution,
            origin=shown_path(prompt.group.table.relative_to(reading.root)),
            task=prompt.task,
            language=prompt.language,
            split="test" if prompt.is_test else "train",
            question=prompt.question,
            picture=prompt.picture if prompt.needs_picture else None,
            description=prompt.description,
            answers=tuple(prompt.answers),
        )
        document = document_of(contest)
        assert document.game, "a contest's document has one"
        yield with_game(document, document.game.model_copy(update={"omitted": (*prompt.omitted,)}))


def _name(prompt: Prompt) -> str:
    return f"{prompt.language}/{prompt.task}/{prompt.name}"
