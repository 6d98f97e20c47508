"""Turn the links that a record states into edges between IRIs."""

from collections.abc import Mapping

from kg.link import titles
from kg.link.index import Index, could_copy, nearest, shares_branch
from kg.link.naming import Namer, name_project
from kg.link.neighbours import Neighbours, project_of
from kg.link.node import Node
from kg.link.other_names import renamed
from kg.model import Edge, Link, Relation
from kg.model.facts import LISTED, STACKED

LONGEST_TITLE = 300


def resolve_links(indexes: Mapping[str, Index], neighbours: Neighbours) -> None:
    """A target that was never read still gets an IRI, if it has a number or a hash."""
    unread: list[tuple[Node, Link, str]] = []
    for index in indexes.values():
        for node in index.nodes:
            for link in (renamed(link, neighbours.names) for link in node.facts.links):
                project = project_of(link, node.record)
                home = indexes.get(project)
                if target := _find(link, node, home) if home else _under_other_name(link, node, index):
                    if relation := _checked(link, node, target):
                        node.connect(relation, target, link.basis, link.rule, link.evidence, link.confidence)
                elif link.target.number is not None or (link.target.sha and link.relation != "mentions"):
                    unread.append((node, link, project))
    namers = {key: name_project(key, each.spellings) for key, each in neighbours.targets.items()}
    namers |= {key: index.namer for key, index in indexes.items()}
    issues = {key: set(each.issues) for key, each in neighbours.targets.items()}
    for node, link, project in unread:
        if project not in indexes:
            node.topics = {*node.topics, project}  # how any other link spells it counts
        _connect_unread(node, link, namers[project], issues[project])


def _find(link: Link, node: Node, index: Index) -> Node | None:
    target = link.target
    if link.relation == "backportOf" and target.title and target.number is None and not target.sha:
        return _original_titled(target.title, node, index)
    found = index.find(target, node)
    if found or not target.number or node.record.sigil != "!" or link.relation in ("closes", "mentions"):
        return found
    # Where requests are `!41`, `#41` is an issue, unless the files show that it was written from habit.
    found = index.numbered("!", target.number) if target.host is None else None
    return found if found and node.covers(found) != 0 else None


def _under_other_name(link: Link, node: Node, index: Index) -> Node | None:
    """A nameless clone or a renamed repository may be the one that a link names. Common files show it."""
    own, named = ((repo or "").lower().rpartition("/")[2] for repo in (node.record.repo, link.target.repo))
    if link.relation in ("closes", "mentions", "importedFrom") or not named.endswith(own):
        return None
    found = index.find(link.target, node)
    return found if found and found.position < node.position and node.covers(found) else None


def _original_titled(title: str, node: Node, index: Index) -> Node | None:
    """A backport's original is on the default branch, where it may even land later."""
    same_title = (
        n for n in index.with_title(titles.loose(title), node) if not n.on_release and node.covers(n) != 0
    )
    return nearest(
        node,
        [n for n in same_title if (could_copy(node, n) if node.on_release else n.position < node.position)],
    )


def _checked(link: Link, node: Node, target: Node) -> Relation | None:
    """The relation, now that the target is known; None if the number turns out to be another's."""
    if link.rule == STACKED:
        return _stacked(link, node, target)
    if link.rule == LISTED and link.relation == "importedFrom" and not _is_listed_title(link, node, target):
        return None
    if (
        link.rule == LISTED
        and node.on_release
        and target.position < node.position
        and shares_branch(node, target)
    ):
        return "mentions"  # the branch had it already
    is_aside = link.evidence and link.evidence.field == "body" and not (link.target.sha or link.target.title)
    if link.relation == "reverts" and is_aside and node.covers(target) == 0:
        return "mentions"  # as in "revert PR: #41", which only points to a revert
    dates = node.record.merged_at, target.record.merged_at
    if link.relation == "introducedBy" and dates[0] and dates[1] and dates[1] > dates[0]:
        return "mentions"
    return link.relation


def _stacked(link: Link, node: Node, target: Node) -> Relation | None:
    """`(#41)` after a subject may be its original, its issue, or a request in somebody's fork."""
    alike = _is_listed_title(link, node, target)
    if not alike and not _in_title(link):
        return None
    if not alike and node.covers(target) == 0:
        return "mentions"
    if node.on_release:
        return "mentions" if shares_branch(node, target) else "backportOf"
    return "backportOf" if alike and target.on_release else link.relation


def _in_title(link: Link) -> bool:
    return link.evidence is not None and link.evidence.field == "title"


def _is_listed_title(link: Link, node: Node, target: Node) -> bool:
    """Whether the rest of the number's line is the target's title."""
    if not link.evidence:
        return False
    record, field = node.record, link.evidence.field
    own = record.title if field == "title" else record.body
    text = record.comments[link.evidence.index or 0].body if field == "comment" else own
    start, end = link.evidence.start, link.evidence.end
    before = text[max(start - LONGEST_TITLE, 0) : start].rpartition("\n")[2]
    after = text[end : end + LONGEST_TITLE].partition("\n")[0]
    return titles.resemble(before + after, target.record.title)


def _connect_unread(node: Node, link: Link, namer: Namer, issues: set[int]) -> None:
    target, relation = link.target, _unchecked(link, node)
    if target.number is None:
        iri, label = namer.commit(target.sha or "")
    else:
        iri, label = namer.numbered(target.sigil, target.number, issue=target.number in issues)
        if not namer.key:  # it is in the same unknown repository as this change, and no more is known
            iri = node.iri + iri.removeprefix(namer.base)
    if relation:
        why = link.basis, link.rule
        node.add(Edge(relation, iri, label, *why, target.number, link.evidence, link.confidence))


def _unchecked(link: Link, node: Node) -> Relation | None:
    """The relation to a target that was never read."""
    if link.rule == STACKED and link.relation == "mentions":
        return None if not _in_title(link) else "backportOf" if node.on_release else "mentions"
    if link.rule == LISTED and link.relation == "importedFrom":
        return None  # it may be numbered in the line of history that it came from
    is_issue = node.record.sigil == "!" and link.target.sigil == "#" and link.target.number is not None
    return "mentions" if is_issue and link.relation == "backportOf" else link.relation
