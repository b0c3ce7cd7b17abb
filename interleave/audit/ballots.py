"""Choices that other features put to people: serving them, and counting the votes."""

import os
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import NonNegativeInt

from interleave.audit.audited import ChangedError, stamp
from interleave.audit.desk import Sent, desk_name, saved_fields
from interleave.audit.intervals import Estimate, binomial
from interleave.audit.pictures import bitmap
from interleave.audit.server import Fields, Routes
from interleave.audit.views import Page, page, render
from interleave.storage.reviews import reviewer_name
from schemas.ballot import Ballot, Option, Vote, ballots_file, read_ballots, read_votes, votes_file
from schemas.base import Frozen
from schemas.errors import InterleaveError

_OBJECTION = "unsafe"


class KeyShare(Frozen):
    offered: int
    """Ballots with a vote on which it was an option."""
    won: float
    """A ballot is one vote, split among its reviewers' choices."""
    share: Estimate


class Tally(Frozen):
    format: int = 1
    name: str
    ballots: int
    voted: int
    reviewers: list[str]
    choices: dict[str, KeyShare]


def tally(folder: Path, name: str) -> Tally:
    ballots, votes = _read(folder, name), read_votes(folder, name)
    voted = [each for each in ballots.values() if votes.get(each.id)]
    offered = Counter(key for each in voted for key in {option.key for option in each.options})
    won = dict.fromkeys(offered, 0.0)
    for ballot in voted:
        choices = list(votes[ballot.id].values())
        for key in won:
            won[key] += choices.count(key) / len(choices)
    return Tally(
        name=name,
        ballots=len(ballots),
        voted=len(voted),
        reviewers=sorted({reviewer for each in voted for reviewer in votes[each.id]}),
        choices={
            key: KeyShare(
                offered=offered[key], won=won[key], share=binomial(won[key], offered[key])
            )
            for key in sorted(offered, key=lambda key: (-won[key] / offered[key], key))
        },
    )


def _read(folder: Path, name: str) -> dict[str, Ballot]:
    """By a hash of the id, since an id might give a key away."""
    if not (re.fullmatch(r"[\w-]+", name) and ballots_file(folder, name).is_file()):
        stems = (path.stem for path in (folder / "ballots").glob("*.jsonl"))
        known = ", ".join(sorted(stem for stem in stems if "." not in stem)) or "none"
        raise InterleaveError(f"{folder} has no ballot {name}; it has: {known}")
    return {sha256(each.id.encode()).hexdigest()[:32]: each for each in read_ballots(folder, name)}


def _shown(ballot: Ballot, reviewer: str) -> list[Option]:
    """In an order of each reviewer's own, which a reload does not change."""

    def lot(option: Option) -> bytes:
        return sha256(repr((ballot.id, reviewer, option.key)).encode()).digest()

    return sorted(ballot.options, key=lot) if ballot.blind else list(ballot.options)


class _Choice(Frozen):
    choice: NonNegativeInt | None = None


class _SentVote(Sent):
    key: str
    before: _Choice = _Choice()
    record: _Choice


class BallotDesk:
    def __init__(self, folder: Path, name: str, reviewer: str) -> None:
        self._folder, self._name = folder, name
        self._ballots = _read(folder, name)
        self._stamp = stamp(ballots_file(folder, name))
        self._desk = desk_name(ballots_file(folder, name))
        self._data = {"desk": self._desk, "reviewer": reviewer, "start": "batch"}
        self._revisions: dict[str, int] = {}
        read_votes(folder, name)  # A damaged file stops the command, not the page.

    @property
    def routes(self) -> Routes:
        return {
            "GET /": self._page,
            "GET /api/state": self._state,
            "GET /api/item": self._item,
            "GET /api/picture": lambda fields: bitmap(self._ballot(fields["key"]).picture or ""),
            "GET /api/summary": self._summary,
            "POST /api/save": self._save,
        }

    @property
    def ballots(self) -> dict[str, Ballot]:
        if (now := stamp(ballots_file(self._folder, self._name))) != self._stamp:
            self._ballots, self._stamp = _read(self._folder, self._name), now
        return self._ballots

    def _ballot(self, key: str) -> Ballot:
        if found := self.ballots.get(key):
            return found
        raise ChangedError

    def _page(self, _: Fields) -> Page:
        return page(self._name, ("common", "live", "queue", "ballots", "start"), self._data)

    def _state(self, fields: Fields) -> dict[str, Any]:
        reviewer, votes = reviewer_name(fields["reviewer"]), read_votes(self._folder, self._name)
        ballots = self.ballots
        records = {
            key: {"choice": place}
            for key, ballot in ballots.items()
            if (choice := votes.get(ballot.id, {}).get(reviewer)) is not None
            for place, option in enumerate(_shown(ballot, reviewer))
            if option.key == choice
        }
        queue = [{"id": "", "key": key} for key in ballots]
        return {"reviewer": reviewer, "queues": {"batch": queue}, "records": records}

    def _item(self, fields: Fields) -> str:
        ballot = self._ballot(fields["key"])
        texts = [option.text for option in _shown(ballot, reviewer_name(fields["reviewer"]))]
        return render("ballot", ballot=ballot, options=texts)

    def _summary(self, _: Fields) -> str:
        is_blind = any(each.blind for each in self.ballots.values())
        return render("tally", tally=tally(self._folder, self._name), is_blind=is_blind)

    def _save(self, fields: Fields) -> dict[str, int | None]:
        """Returns the vote as it now stands. A tab that has not seen it can only object to it."""
        sent = _SentVote.model_validate(saved_fields(fields, self._desk))
        ballot, reviewer = self._ballot(sent.key), reviewer_name(sent.reviewer)
        places = {each.key: at for at, each in enumerate(_shown(ballot, reviewer))}
        keys = {None: None} | {at: key for key, at in places.items()}
        seen, wanted = keys[sent.before.choice], keys[sent.record.choice]
        path = votes_file(self._folder, self._name)
        with FileLock(path.with_name(f".{path.name}.lock")):
            stands = read_votes(self._folder, self._name).get(ballot.id, {}).get(reviewer)
            is_new = not sent.origin or sent.revision > self._revisions.get(sent.origin, -1)
            if is_new and (stands in (None, seen) or wanted == _OBJECTION):
                _append(path, Vote(ballot=ballot.id, reviewer=reviewer, choice=wanted))
                stands = wanted
            if is_new:
                self._revisions[sent.origin] = sent.revision
        return {"choice": None if stands is None else places.get(stands)}


def _append(path: Path, vote: Vote) -> None:
    with path.open("ab+") as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)  # Drops a write that was cut short.
        file.write(f"{vote.model_dump_json()}\n".encode())
        file.flush()
        os.fsync(file.fileno())
