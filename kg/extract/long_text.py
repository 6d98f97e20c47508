"""Bound the cost of a very long description or comment, which is nearly always a pasted log."""

from collections.abc import Iterable

from msgspec.structs import replace

from kg.model import Problem, PullRequest

READ_AT_EACH_END = 100_000  # characters; GitHub allows 65,536 in all


def without_long_middles(record: PullRequest) -> PullRequest:
    """With spaces in place of what is not read, so that every offset stays true."""
    if not _is_long(record):
        return record
    comments = tuple(replace(comment, body=_ends(comment.body)) for comment in record.comments)
    return replace(record, body=_ends(record.body), comments=comments)


def long_text_warnings(records: Iterable[PullRequest]) -> list[Problem]:
    long = filter(_is_long, records)
    names = (f"{each.sigil}{each.number}" if each.number else repr(each.title[:40]) for each in long)
    read = f"facts come from its first and last {READ_AT_EACH_END:,} characters, and all of it is kept"
    return [Problem(f"{name} has a very long text: {read}") for name in names]


def _is_long(record: PullRequest) -> bool:
    longest = max([len(each.body) for each in record.comments]) if record.comments else 0
    return max(longest, len(record.body)) > 2 * READ_AT_EACH_END + 2


def _ends(text: str) -> str:
    """The line breaks keep any quote from reaching across the gap."""
    gap = len(text) - 2 * READ_AT_EACH_END - 2
    return f"{text[:READ_AT_EACH_END]}\n{' ' * gap}\n{text[-READ_AT_EACH_END:]}" if gap > 0 else text
