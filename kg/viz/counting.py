"""Which bugs the page's rankings count, and for which components. The choice is that of `kg hotspots`."""

from collections.abc import Iterable

from kg.analysis.selection import PRODUCT_ROLES, Scope
from kg.model import Bug, Knowledge
from kg.model.facts import PATH_KINDS


class Tally:
    """`bugs` are those that count once guesses are on, by IRI; `places` has the components of each."""

    def __init__(self, knowledge: Knowledge, bugs: Iterable[Bug]) -> None:
        self.knowledge = knowledge
        wanted = {bug.iri for bug in bugs}
        selection = Scope(knowledge, guesses=True).select()
        self.bugs = {fixed.bug.iri: fixed for fixed in selection.bugs if fixed.bug.iri in wanted}
        self.places = {iri: self._places(fixed.bug) for iri, fixed in self.bugs.items()}

    def _places(self, bug: Bug) -> list[str]:
        """What it affects in the product, with the directories above its files."""
        components = self.knowledge.components
        places: dict[str, None] = {}
        for affected in bug.affects:
            iri: str | None = affected if components[affected].role in PRODUCT_ROLES else None
            while iri and iri not in places:
                places[iri] = None
                iri = components[iri].parent if components[iri].kind in PATH_KINDS else None
        return list(places)
