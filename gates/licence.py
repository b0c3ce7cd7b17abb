"""Only the licence classes that the recipe admits reach the model."""

from collections.abc import Collection

from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document
from schemas.licence import LicenceClass, licence_class


def licence(document: Document, admitted: Collection[LicenceClass]) -> Verdict:
    found = licence_class(document.licence)
    reason = f'licence {document.licence} is {found}; add "{found}" to screen.licences to admit it'
    return verdict("licence", None if found in admitted else Fault(found, reason))
