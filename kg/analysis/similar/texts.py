"""The texts by which a bug is found, and how much a word of each counts."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import NamedTuple

from kg.code.added_tests import added_tests
from kg.code.diffs import changed_lines_of, parse_hunks
from kg.code.paths import path_role
from kg.model import Bug, Change, Component, FileChange, Knowledge

_MOST_CHARACTERS = 4_000  # of one field
_MOST_PATCH = 4_000  # characters, which the files share
_MOST_CONTEXT = 1_500
_MOST_PATCHED_FILES = 6
_MOST_NAMES = 40
_FILES_WITH_HISTORY = 3
_TRAILER = re.compile(r"(?im)^[\w-]+-by: .*")


FileHistory = Callable[[str], list[tuple[str, str]]]
"""Gives the IRI and title of each of a file's first changes."""


class Field(NamedTuple):
    weight: float
    usual_length: int  # in tokens; each word of a longer text counts for less
    is_prose: bool = False  # it is searched for the glossary's phrases
    is_own: bool = True  # the fix's own text, and not that of other changes


FIELDS = {
    "title": Field(2.8, 8, is_prose=True),
    "fault": Field(2, 4),
    "story": Field(1, 30, is_prose=True),
    "issue": Field(1.5, 100, is_prose=True),
    "body": Field(0.8, 50),
    "comments": Field(0.5, 100),
    "names": Field(2, 8),
    "folders": Field(2.5, 6),
    "tests": Field(2, 8),
    "lines": Field(0.7, 70),
    "context": Field(0.45, 60),
    "history": Field(0.4, 50, is_own=False),
}


def _bare_name(part: Component) -> str:
    return part.label.rpartition("/")[2].partition(".")[0] if part.kind == "file" else part.label


def graph_texts(
    knowledge: Knowledge, bug: Bug, fixes: list[Change], history_of: FileHistory
) -> dict[str, str]:
    """The fields that the linked graph gives. A backport's repeated text counts once."""
    records = [fix.record for fix in fixes]
    parts = [knowledge.components[iri] for iri in bug.affects[:_MOST_NAMES]]
    files = [part.label.rpartition("/") for part in parts if part.kind == "file"]
    touched = (knowledge.components[iri] for fix in fixes for iri in fix.touches[:_MOST_NAMES])
    quotes = [quote.text for _, quote in filter(None, (bug.explanation, *bug.triggers))]
    labels = [knowledge.concepts[c.fact.id].label for c in bug.symptoms if not c.fact.is_guess]
    pasts = islice(filter(None, map(history_of, bug.affects)), _FILES_WITH_HISTORY)
    fields = {
        "title": [record.title for record in records[:1]],
        "fault": [_bare_name(knowledge.components[bug.fault_in])] if bug.fault_in else [],
        "story": [*quotes, *labels],
        "issue": [issue.text for record in records for issue in record.issues],
        "body": [record.body for record in records],
        "comments": [comment.body for record in records for comment in record.comments],
        "names": [
            *(name.partition(".")[0] for *_, name in files),
            *(part.label for part in parts if part.kind in ("symbol", "backend", "layer")),
        ],
        "folders": [name for folder, *_ in files for name in folder.split("/")],
        "tests": [_bare_name(part) for part in touched if part.role == "test"],
        "history": [title for past in pasts for iri, title in past if iri not in bug.fixes],
    }
    return {name: _joined(texts) for name, texts in fields.items()}


def with_diff(texts: dict[str, str], files: list[FileChange]) -> dict[str, str]:
    """Each file gets an equal part of the room. Of a test, only the names of the new cases count."""
    product = [file.patch for file in files if file.patch and path_role(file.path) != "test"]
    product = product[:_MOST_PATCHED_FILES]
    patch = "\n".join(text[: _MOST_PATCH // len(product)] for text in product)
    tests = (file.tests or added_tests(file.patch or "") for file in files if path_role(file.path) == "test")
    context = (line for hunk in parse_hunks(patch) for line in (hunk.heading, *hunk.signed(" ")))
    return texts | {
        "body": _TRAILER.sub("", texts["body"]) if "-by: " in texts["body"].lower() else texts["body"],
        "tests": " ".join([texts["tests"], *islice(chain.from_iterable(tests), _MOST_NAMES)]),
        "lines": _joined(line[1:].strip() for line in changed_lines_of(patch)),
        "context": _joined(context)[:_MOST_CONTEXT],
    }


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(texts))[:_MOST_CHARACTERS]
