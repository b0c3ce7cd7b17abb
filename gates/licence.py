"""Only the licence classes that the recipe admits reach the model."""

from collections.abc import Collection

from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document
from schemas.licence import LicenceClass, licence_class


def licence(document: Document, admitted: Collection[LicenceClass]) -> Verdict:
    found = licence_class(document.licence)
    reason = f'licence {document.licence} is {found}; add "{found}" to screen.licences to admit it'
    if document.licence_warning:
        reason = f'{document.licence_warning}; add "{found}" to screen.licences to admit it'
    elif document.licence == "unknown":
        reason = (
            "its licence is unknown; for your own files, set licence on the source in a recipe, "
            'or else add "restricted" to screen.licences'
        )
    return verdict("licence", None if found in admitted else Fault(found, reason))
