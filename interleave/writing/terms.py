"""A model reads a work's own terms. It can only tighten the licence that code presumes."""

import re

from interleave.writing.asking import Model, Prompts, UnreadableError, plain_request, tagged_lines
from schemas.document import Document, Terms
from schemas.licence import licence_class
from sources.licences import licence_of_text, strictest

MAX_TOKENS = 300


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
    has_objected = False

    def parse(reply: str) -> Document:
        nonlocal has_objected
        lines = tagged_lines(reply, ("NONE", "TERMS", "LICEN[CS]E"))
        found = [(tag, text.strip().partition("\n")[0]) for tag, _, text in lines if tag != "NONE"]
        if not lines:
            raise UnreadableError("it needs a line that starts with [NONE], [LICENCE] or [TERMS]")
        # A misquoted objection is not withdrawn by asking again.
        if not (has_objected := has_objected or bool(found)):
            return presumed(document)
        quotes = [_letters(quote) for _, quote in found]
        if not (quotes and all(each and each in _letters(terms.excerpt) for each in quotes)):
            raise UnreadableError("the sentence must be copied from the work, word for word")
        stated = {_licence(tag, quote, terms): quote for tag, quote in found}
        return document.under(licence := strictest(stated), stated[licence])

    request = plain_request(prompts.opening("terms"), question(terms), MAX_TOKENS)
    return await model.read(request, parse)


def _licence(tag: str, quote: str, terms: Terms) -> str:
    named = licence_of_text(quote) if tag != "TERMS" else None
    return named if named and strictest([terms.licence, named]) != terms.licence else "unknown"


def _letters(text: str) -> str:
    """A model's copy drops markup, and changes quotation marks."""
    return re.sub(r"[\W_]", "", text.casefold())
