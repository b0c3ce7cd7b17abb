"""What the page may ask about a run's chains."""

from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from interleave.audit.audited import AuditedRun
from interleave.audit.browsing import Filter, Search, browse, facets
from interleave.audit.keeper import ShardKeeper
from interleave.audit.pictures import pictures_of
from interleave.audit.server import Fields, Routes
from interleave.audit.summary import summarise
from interleave.audit.views import Page, chain_view, gates_view, page, render
from interleave.storage.reviews import Change, Review, read_reviews, reviewer_name, save_reviews
from schemas.base import Frozen
from schemas.errors import InterleaveError
from schemas.outcome import Outcome


class Sent(Frozen):
    """A change from a tab, which numbers its changes so that none is applied twice."""

    id: str = ""
    reviewer: str
    origin: str = ""
    revision: NonNegativeInt = 0


class _SentReview(Sent):
    key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    before: Review = Review()
    record: Review


def desk_name(path: Path) -> str:
    """Keeps one run's unsent verdicts from reaching the next run that is served on its port."""
    return sha256(bytes(path.resolve())).hexdigest()[:16]


def saved_fields(fields: Fields, desk: str) -> Fields:
    if fields["desk"] != desk:
        raise InterleaveError("this address now serves something else")
    return {name: value for name, value in fields.items() if name != "desk"}


class ChainDesk:
    def __init__(self, run: AuditedRun, reviewer: str, start: str, keeper: ShardKeeper) -> None:
        self._run, self._keeper, self._folder = run, keeper, run.folder
        self._name = desk_name(run.folder)
        self._data = {"desk": self._name, "reviewer": reviewer, "start": start}
        self._search = Search(run.folder, run.summaries)
        self._reading = Lock()

    @property
    def routes(self) -> Routes:
        return {
            "GET /": self._page,
            "GET /api/state": self._state,
            "GET /api/item": self._item,
            "GET /api/gates": self._gates,
            "GET /api/picture": self._picture,
            "GET /api/facets": lambda _: facets(self.run),
            "GET /api/browse": self._browse,
            "GET /api/summary": self._summary,
            "POST /api/save": self._save,
        }

    @property
    def run(self) -> AuditedRun:
        with self._reading:
            if not self._run.is_current():
                self._run = AuditedRun(self._folder)
                self._search = Search(self._folder, self._run.summaries)
            return self._run

    def _page(self, _: Fields) -> Page:
        scripts = "common", "live", "queue", "chains", "browse", "start"
        return page(self._folder.resolve().name, scripts, self._data)

    def _state(self, fields: Fields) -> dict[str, Any]:
        reviewer, run = reviewer_name(fields["reviewer"]), self.run
        return {
            "reviewer": reviewer,
            "queues": {
                "batch": list(map(run.entry, run.batch.chains)),
                "held": list(map(run.entry, run.held())),
                "rejected": list(map(run.entry, run.gate_rejects.chains)),
            },
            "records": {
                text: panel[reviewer].model_dump()
                for text, panel in read_reviews(self._folder).items()
                if reviewer in panel
            },
        }

    def _outcome(self, fields: Fields) -> Outcome:
        run = self.run
        return run.outcome(run.find(fields["id"], fields["key"]))

    def _item(self, fields: Fields) -> str:
        run = self.run
        outcome = run.outcome(chain := run.find(fields["id"], fields["key"]))
        pictures = pictures_of(self._folder, outcome)
        return chain_view(outcome, pictures, run.earlier_rejections(chain), run.original_of(chain))

    def _gates(self, fields: Fields) -> str | None:
        outcome, text = self._outcome(fields), fields["key"]
        others = read_reviews(self._folder, text).get(text, {})
        own = others.pop(reviewer_name(fields["reviewer"]), Review())
        if text in self.run.sampled and not own.verdict:
            return None
        return gates_view(outcome, pictures_of(self._folder, outcome), others)

    def _picture(self, fields: Fields) -> bytes:
        return pictures_of(self._folder, self._outcome(fields))[fields["name"]]()

    def _browse(self, fields: Fields) -> dict[str, Any]:
        wanted = Filter.model_validate({name: value for name, value in fields.items() if value})
        return browse(self.run, self._search, wanted)

    def _summary(self, _: Fields) -> str:
        return render("summary", summary=summarise(self.run, self._keeper.error))

    def _save(self, fields: Fields) -> dict[str, Any]:
        """Returns the review as it now stands."""
        sent = _SentReview.model_validate(saved_fields(fields, self._name))
        who = reviewer_name(sent.reviewer)
        change = Change(
            sent.key, who, sent.record, sent.before, sent.id, sent.origin, sent.revision
        )
        return save_reviews(self._folder, [change])[0].now.model_dump()
