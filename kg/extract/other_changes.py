"""Text about other changes than the record's own: a release's changelog, and what a squash repeats."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from kg.extract.blocks import Block, Section
from kg.extract.clauses import MatchedText
from kg.extract.state import Hit

_VERSION = re.compile(r"v?\d+\.\d[\w.]*")
_PICKED = "(cherry picked from commit "
_SQUASH_DUMP = "Squashed commit of the following:"  # as `git merge --squash` writes it
_DUMPED_COMMIT = re.compile(
    r"^commit [0-9a-f]{7,64}\b.*\n(?:\w+: .*\n)++\s*+(?P<subject>.*)(?:\n(?:[ \t\r].*)?$)*+", re.M
)
_LISTED_COMMIT = re.compile(r"(?<![^\n]\n)^\* (?P<subject>.*)(?:\n(?!\* ).*)*+", re.M)  # as GitHub does
_HAS_LANDED = re.compile(r"\([#!]\d+\)\s*\Z|^Merged? (?:pull request|PR|in) |^Pull request #")


def release_cue(text: MatchedText) -> Hit | None:
    """The title, if all that it does is announce a version of the project: `chore: release engine 2.4`."""
    title = text.tokens(text.state.blocks[0])
    words = text.state.words[title.start : min(title.end, 30)]
    has_version = "." in "".join(words) and any(map(_VERSION.fullmatch, words))
    cue = text.first(title, "Releasing")
    is_announced = cue is not None and (has_version or text.gap(0, cue[0]) <= 1)
    if not (has_version or is_announced) or len(words) < title.end or text.has(title, "Reland", "Revert"):
        return None
    known = {at for hit in text.within(title, "Releasing", "ReleaseFiller") for at in range(*hit)}
    others = [
        word
        for at, word in enumerate(words)
        if at not in known and word[0].isalpha() and not re.match(r"(?:v|rc|a|b)\d", word)
    ]
    if any(hit[0] not in known or not is_announced for hit in text.within(title, "Repair")):
        return None
    names = 1 + ("@" in words) if has_version and is_announced else 0  # the project's own, and its scope
    return title if len(others) <= names else None


def mark_other_changes(text: MatchedText, body: list[Block]) -> None:
    if release_cue(text):
        for block in body:
            is_gits_own = text.state.text.find(_PICKED, block.start, block.end) >= 0
            if block.section in ("prose", "heading", "ticked") and not is_gits_own:
                block.section = "changelog"
        return
    starts = [block.start for block in body]
    for start, end, section in _repeated_commits(text, body):
        for block in body[bisect_left(starts, start) : bisect_left(starts, end)]:
            if block.section in ("prose", "heading"):
                block.section = section


def _repeated_commits(text: MatchedText, body: list[Block]) -> Iterator[tuple[int, int, Section]]:
    """A squash lists its branch's commits, among them PRs that came in when the branch caught up."""
    state = text.state
    title, bounds = text.tokens(state.blocks[0]), (body[0].passage.offset, body[-1].end)
    is_dump = _SQUASH_DUMP in state.text or state.record.body.startswith("commit ")
    if text.has(title, "Bundle", "Revert") or (text.has(title, "Repair") and not is_dump):
        return
    commits = list((_DUMPED_COMMIT if is_dump else _LISTED_COMMIT).finditer(state.text, *bounds))
    landed = {subject for commit in commits if _HAS_LANDED.search(subject := commit["subject"].strip())}
    if state.record.title.startswith(tuple(landed)):
        return  # a bundle of cherry-picks, named after one of them
    for commit in commits:
        if commit["subject"].strip() in landed:
            yield *commit.span(), "landed"
        elif is_dump and text.has(title, "Feature"):
            yield *commit.span(), "draft"
