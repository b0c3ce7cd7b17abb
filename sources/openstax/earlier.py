"""An example or exercise of a module, as another cites it."""

from sources.openstax.body import render_item
from sources.openstax.cnxml import CNXML, Element, is_example
from sources.openstax.draft import Draft
from sources.openstax.items import Item, split_practice
from sources.openstax.render import Renderer
from sources.openstax.repository import Module
from sources.textbook.cited import Cited


class Earlier(Cited):
    def __init__(self, element: Element, module: Module, citing: Draft) -> None:
        self.module = module
        self.item = Item("", "exercise", element)
        if is_example(element):
            self.item = Item("", "example", element, split_practice(element)[0])
        # The faults of a solution that is left behind are not the citing document's.
        self._draft = Draft(links=citing.links)
        super().__init__(self.item.form, *render_item(self._draft, module, self.item))

    def holes(self, with_work: bool) -> list[str]:
        if with_work or not self._draft.holes:
            return self._draft.holes
        draft, element = Draft(), self.item.element
        for problem in list(element.iter(CNXML + "problem")) or [element]:
            Renderer(draft, self.module).flow(problem)
        return self._draft.holes if draft.holes else []
