"""What linking one repository needs to know of the others, so that no step holds them all."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from kg.link.naming import name_records
from kg.link.other_names import renamed
from kg.model import Facts, FileChange, History, Link, PullRequest
from kg.model.base import Frozen


class Targets(Frozen, frozen=True):
    """What links say of one repository, whether or not it was read."""

    spellings: tuple[str, ...] = ()  # of its `owner/name`
    issues: tuple[int, ...] = ()  # the numbers that a change closes


class Outline(Frozen, frozen=True):
    """A repository with only what a link from another one can name or be checked against."""

    records: list[PullRequest]
    histories: list[History]


class Neighbours(Frozen, frozen=True):
    """The rest of the graph, as one repository sees it. `targets` and `outlines` are keyed by project."""

    names: dict[str, str]  # the current name of each renamed repository
    targets: dict[str, Targets]  # from the links of all repositories
    outlines: dict[str, Outline]  # of those that it links to, if they were read

    def changes(self) -> set[str]:
        """The IRIs of the changes in `outlines`."""
        namers = ((name_records(key, each.records), each.records) for key, each in self.outlines.items())
        return {namer.change(record)[0] for namer, records in namers for record in records}


def project_of(link: Link, record: PullRequest) -> str:
    """The project that a link of this record points into."""
    target = link.target
    return f"{target.host or record.host}/{target.repo}".lower() if target.repo else record.project


def find_targets(found: Iterable[tuple[PullRequest, Facts]], names: Mapping[str, str]) -> dict[str, Targets]:
    """By each project that the records link to."""
    spellings: dict[str, set[str]] = defaultdict(set)
    issues: dict[str, set[int]] = defaultdict(set)
    for record, facts in found:
        for link in (renamed(link, names) for link in facts.links):
            project = project_of(link, record)
            spellings[project].add(link.target.repo or "")
            if link.relation == "closes" and link.target.number is not None:
                issues[project].add(link.target.number)
    return {
        key: Targets(tuple(sorted(spellings[key])), tuple(sorted(issues[key]))) for key in sorted(spellings)
    }


def join_targets(found: Iterable[Mapping[str, Targets]]) -> dict[str, Targets]:
    by_project = defaultdict(list)
    for targets in found:
        for project, each in targets.items():
            by_project[project].append(each)
    return {
        project: Targets(
            tuple(sorted({spelling for each in same for spelling in each.spellings})),
            tuple(sorted({number for each in same for number in each.issues})),
        )
        for project, same in by_project.items()
    }


def outline_of(records: Iterable[PullRequest], histories: Iterable[History]) -> Outline:
    """Of one repository's merged records. One with no number or hash is known by its text, and keeps it."""

    def brief(record: PullRequest) -> PullRequest:
        if not (record.sha or (record.number is not None and record.project)):
            return record
        files = tuple(FileChange(file.path) for file in record.files[:1])  # shows that its files are known
        return replace(record, body="", files=files, comments=(), issues=(), commit_subjects=())

    return Outline(list(map(brief, records)), [replace(history, live_paths=()) for history in histories])


def identifiers(record: PullRequest) -> PullRequest:
    """Only what says which repository a record belongs to, and whether a `REF` can mean it."""
    return PullRequest(
        record.title,
        origin=record.origin,
        repo=record.repo and sys.intern(record.repo),
        former_repo=record.former_repo,
        host=sys.intern(record.host),
        root=record.root and sys.intern(record.root),
        number=record.number,
        sigil=record.sigil,
        sha=record.sha,
        landing=record.landing if record.landing and record.landing.inner else None,
    )
