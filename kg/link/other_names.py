"""One repository under several names: those that it had before, and aliases of its host."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from kg.link.index import Index
from kg.link.node import Node
from kg.model import Link, Problem, PullRequest, Settings

_LINKS_OF_AN_UNLIKE_NAME = 3  # so many must fit before a name unlike the current one is suggested


def current_names(records: Sequence[PullRequest], settings: Settings) -> dict[str, str]:
    """Today's `owner/name` by each former one in lower case, from the forge's answers and `kg.toml`."""
    names = {r.former_repo.lower(): r.repo for r in records if r.former_repo and r.repo}
    names |= {old.lower(): new for old, new in settings.former_names if new}
    if listed := [old.lower() for old, new in settings.former_names if not new]:
        spellings = {name.lower(): name for name in sorted({r.repo for r in records if r.repo}, reverse=True)}
        others = [name for key, name in spellings.items() if key not in listed and key not in names]
        names |= dict.fromkeys(listed, others[0]) if len(others) == 1 else {}
    return {old: new for old in names if (new := _latest(old, names)).lower() != old}


def _latest(name: str, names: Mapping[str, str]) -> str:
    """Follow one rename after another. Names that lead back to themselves stay as they are."""
    seen = set()
    while name.lower() in names and name.lower() not in seen:
        seen.add(name.lower())
        name = names[name.lower()]
    return name


def renamed(link: Link, names: Mapping[str, str]) -> Link:
    """The link with its target under the repository's current name."""
    name = names.get((link.target.repo or "").lower())
    return replace(link, target=replace(link.target, repo=name)) if name else link


def under_one_name(records: list[PullRequest], settings: Settings) -> list[PullRequest]:
    """Give each record its repository's current name, and a clone's records the forge's host."""
    if names := current_names(records, settings):
        records = [replace(r, repo=new) if (new := names.get((r.repo or "").lower())) else r for r in records]
    hosts = _real_hosts(records)
    return (
        [replace(r, host=hosts[r.project]) if r.project in hosts else r for r in records]
        if hosts
        else records
    )


def _real_hosts(records: list[PullRequest]) -> dict[str, str]:
    """By project, for clones whose remote goes through an ssh alias or a mirror.

    A forge's records must have the same `owner/name`. That is enough where the remote's host is no
    domain name; otherwise the two must also have a commit in common.
    """
    by_name: dict[str, dict[str, list[PullRequest]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        if record.repo:
            by_name[record.repo.lower()][record.host].append(record)
    found = {}
    for hosts in by_name.values():
        forges = [host for host, held in hosts.items() if any(r.origin != "git" for r in held)]
        for host in hosts.keys() - forges:
            same = [
                forge for forge in forges if "." not in host or _hashes(hosts[host]) & _hashes(hosts[forge])
            ]
            if len(same) == 1:
                found[hosts[host][0].project] = same[0]
    return found


def _hashes(records: list[PullRequest]) -> set[str]:
    return {record.sha for record in records if record.sha}


def suggest_former_names(
    indexes: Mapping[str, Index], names: Mapping[str, str], settings: Settings
) -> Iterator[Problem]:
    """Warn of names that the links show to be a repository's own, and of listed ones that fit none."""
    for old, new in settings.former_names:
        if new is None and old.lower() not in names:
            yield Problem(
                f"former_names does not say which repository {old} became; "
                f'write former_names = {{ "{old}" = "OWNER/NAME" }}'
            )
    for index in indexes.values():
        if own := index.namer.name:
            for old in _names_that_fit(index, own, indexes):
                if old.lower() not in names:
                    yield Problem(
                        f"links to {old} fit the pull requests of {own}; if that was its name, "
                        f'add "{old}" = "{own}" under [former_names] in kg.toml'
                    )


def _names_that_fit(index: Index, own: str, indexes: Mapping[str, Index]) -> list[str]:
    for node in index.nodes:
        if node.facts.links and (checks := list(_check_names(node, index, indexes))):
            index.notes.name_checks[node.position] = checks
    checks = [check for each in index.notes.name_checks.values() for check in each]
    tried, fitting = Counter(name for name, _ in checks), Counter(name for name, fits in checks if fits)
    return [
        name
        for name in sorted(fitting)
        if 2 * fitting[name] >= tried[name]
        and fitting[name] >= (1 if _are_alike(name, own.lower()) else _LINKS_OF_AN_UNLIKE_NAME)
    ]


def _check_names(node: Node, index: Index, indexes: Mapping[str, Index]) -> Iterator[tuple[str, bool]]:
    """A link fits if its number is that of an earlier pull request here that changed one of its files."""
    for link in node.facts.links:
        name, host = (link.target.repo or "").lower(), link.target.host or node.record.host
        if name and link.target.number and host == node.record.host and f"{host}/{name}" not in indexes:
            found = index.numbered(link.target.sigil, link.target.number)
            if found and found is not node:
                yield name, bool(found.position < node.position and node.covers(found))


def _are_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((name.rpartition("/")[2] for name in (one, other)), key=len)
    return shorter in longer
