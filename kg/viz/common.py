"""What all of a page's shards share."""

from collections.abc import Mapping, Sequence

from kg.model import Concept
from kg.viz.network import FEW_CHANGES, LOOKS, MOST_FIXES, ROOM
from kg.viz.rows import Row, as_json


def encode_common(concepts: Mapping[str, Concept], synonyms: Mapping[str, Sequence[str]]) -> str:
    return as_json(
        {
            "concepts": [_concept(each, synonyms.get(each.id, ())) for each in concepts.values()],
            "network": {"mostFixes": MOST_FIXES, "fewChanges": FEW_CHANGES, "room": ROOM, "looks": LOOKS},
        }
    ).decode()


def _concept(concept: Concept, synonyms: Sequence[str]) -> Row:
    return (
        concept.iri,
        concept.id,
        concept.kind,
        concept.label,
        concept.label_zh,
        concept.definition,
        concept.parent,
        concept.in_product,
        synonyms,
    )
