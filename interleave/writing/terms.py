"""A model reads a work's own terms. It can only tighten the licence that code presumes."""

import re
from dataclasses import replace

from interleave.writing.asking import (
    Model,
    Prompts,
    UnreadableError,
    noted,
    plain_request,
    tagged_lines,
)
from schemas.document import Document, Terms
from schemas.licence import licence_class
from schemas.models import Reply
from sources.licences import licence_of_text, strictest

MAX_TOKENS = 300
_OBJECTION = re.compile(r"[\[【](?:TERMS|LICEN[CS]E)\b")


def unread_terms(document: Document) -> Terms | None:
    """None also where nothing could be stricter."""
    terms = document.terms
    return terms if terms and licence_class(terms.licence) != "restricted" else None


def presumed(document: Document) -> Document:
    """As it will be if the model finds nothing."""
    terms = unread_terms(document)
    return (
        document.under(terms.licence) if terms and terms.licence != document.licence else document
    )


def question(terms: Terms) -> str:
    """The same for all of a work's passages, so that the ledger answers all but the first."""
    lines = "\n".join(f"> {line}" for line in terms.excerpt.splitlines())
    return f"{lines}\n\nDoes this work state stricter terms for itself than {terms.licence}?"


async def read_terms(document: Document, terms: Terms, model: Model, prompts: Prompts) -> Document:
    """The document under the licence that holds. Raises if no reply can be read."""
    replies: list[Reply] = []

    def parse(reply: str) -> Document:
        lines = tagged_lines(reply, ("NONE", "TERMS", "LICEN[CS]E"))
        found = [(tag, text.strip().partition("\n")[0]) for tag, _, text in lines if tag != "NONE"]
        if not lines:
            raise UnreadableError("it needs a line that starts with [NONE], [LICENCE] or [TERMS]")
        # An objection that is misquoted, misplaced or cut off is not withdrawn by asking again.
        if not any(_OBJECTION.search(each.text) for each in replies):
            return presumed(document)
        quotes = [_letters(quote) for _, quote in found]
        if not (quotes and all(each and each in _letters(terms.excerpt) for each in quotes)):
            raise UnreadableError("the sentence must be copied from the work, word for word")
        stated = {_licence(tag, quote, terms): quote for tag, quote in found}
        return document.under(licence := strictest(stated), stated[licence])

    request = plain_request(prompts.opening("terms"), question(terms), MAX_TOKENS)
    return await replace(model, ask=noted(model.ask, replies)).read(request, parse)


def _licence(tag: str, quote: str, terms: Terms) -> str:
    named = licence_of_text(quote) if tag != "TERMS" else None
    return named if named and strictest([terms.licence, named]) != terms.licence else "unknown"


def _letters(text: str) -> str:
    """A model's copy drops markup, and changes quotation marks."""
    return re.sub(r"[\W_]", "", text.casefold())
