"""What several of the verdict's rules need to know about a record."""

import re
from collections.abc import Iterator
from itertools import islice

from kg.code.paths import path_role
from kg.extract import thresholds
from kg.extract.blocks import Block
from kg.extract.clauses import MatchedText, Stretch
from kg.extract.negation import stance
from kg.extract.state import DocState, Finding, Hit
from kg.model import Fact

NOT_PRODUCT = ("Docs", "Tests", "Tidying")

_MAX_CUES = 50
_MAX_BLOCKS = 200
_MAX_TITLE = 200  # tokens
_PICKED_FROM = re.compile(r"\w+ [0-9a-f]{7} from https?://")  # on Gitee, any cherry-pick is "fixed" so
_TEST_OR_PAGE = re.compile(r"(?:^|[.:])test_\w|\w_(?:unit)?tests?(?:\.\w+)?$|\w\.(?:md|rst)$")
_MAY_BE_TEST_OR_PAGE = re.compile(r"test|\.md|\.rst")  # quicker, for all words at once


class FixCues(MatchedText):
    """A text, with the words of its title that speak of a repair or a feature."""

    def __init__(self, state: DocState) -> None:
        super().__init__(state)
        self._findings = state.asserted()
        start, end = self.tokens(self.state.blocks[0])
        self.title = Stretch(start, min(end, _MAX_TITLE))
        self.repairs = list(self.asserted("Repair", self.title))
        self.feature = self.opening("Feature")
        if (tag := self.tag("FeatureTag")) and not (self.defects("title") or self.tag("Repair")):
            self.repairs = [repair for repair in self.repairs if self._is_added_on(repair, tag)]
        self.omission = self._omission()
        if self.omission or (self.feature and any(d.span < self.feature for d in self.defects("title"))):
            self.feature = None  # what it adds makes up for a defect

    def _is_added_on(self, repair: Hit, tag: Hit) -> bool:
        """`feat: add erf and fix pad` repairs as well; in `feat: list fixed bugs` that is its subject."""
        return repair < tag or self.has((repair[0] - 1, repair[0]), "And", "ClauseEnd", "SentenceEnd")

    def _omission(self) -> Hit | None:
        """The last word of `add the missing`."""
        if self.feature and (cue := self.first((self.feature[1], self.title.end), "Omitted")):
            return cue if self.only((self.feature[1], cue[0]), "Filler") else None
        return None

    def asserted(self, name: str, stretch: Hit) -> Iterator[Hit]:
        """The hits of a word list that their sentence asserts."""
        for hit in islice(self.within(stretch, name), _MAX_CUES):
            is_copy = _PICKED_FROM.match(self.state.text, self.state.starts[hit[0]])
            if not is_copy and stance(self, hit, self.sentence(hit)) == "asserted":
                yield hit

    def opening(self, name: str) -> Hit | None:
        """The title's leading verb or tag, if it is of this list. Chinese puts a topic before its verb."""
        hit = self.first(self.title, name)
        if hit is None:
            return None
        lead = self.narrow(self.title, hit, "TagEnd").start, hit[0]
        if self.state.words[hit[0]].isascii():
            return hit if self.gap(*lead) <= 1 and not self.has(lead, "Filler") else None
        return hit if self.gap(*lead) <= 6 else None

    def tag(self, *names: str) -> Hit | None:
        """A word that fills a tag or scope: `[Docs]`, `test:`, `fix(ci):`, `:memo:`, or a first emoji."""
        words = self.state.words
        for hit in self.within(self.title, *names):
            if hit[0] == 0 and not any(map(str.isalnum, words[0])) and words[0] != ":":
                return hit
            opens = words[: hit[0]] in ([], [":"]) or self.has((hit[0] - 1, hit[0]), "TagStart")
            if opens and self.has((hit[1], hit[1] + 1), "TagEnd", "TagStart") and self.gap(0, hit[0]) <= 3:
                return hit
        return None

    def defects(self, *sections: str) -> list[Finding]:
        """What the title and description say was wrong with the product, in these sections."""
        return [
            finding
            for finding in self._findings
            if finding.signal.in_product
            and not finding.signal.needs_repair
            and finding.block.section in sections
            and finding.block.passage.kind in ("title", "body")
        ]

    def description(self, *sections: str) -> list[Block]:
        blocks = self.state.blocks[:_MAX_BLOCKS]
        return [block for block in blocks if block.section in sections and block.passage.kind == "body"]

    def chore(self, verb: Hit) -> Hit | None:
        """The word that shows a verb's object to be docs, tests or style."""
        clause = self.narrow(self.narrow(self.clause(verb), verb, "And"), verb, "Circumstance")
        if hit := self._chore_word((verb[0], clause.end), "Docs", "Tests"):
            return hit
        if (name := self.test_name((verb[1], clause.end))) and self.has((name[0] - 1, name[0]), "Inside"):
            return name
        if any(
            finding.confidence >= thresholds.CONVINCING
            for finding in self.defects("title", "prose", "log", "code")
        ):
            return None
        return (
            self._chore_word((verb[0], clause.end), "Tidying")
            or self.last((self.narrow(clause, verb, "TagEnd").start, verb[0]), *NOT_PRODUCT)
            or self.first(clause, "Slip")
            or self.test_name((verb[1], clause.end))
        )

    def _chore_word(self, stretch: Hit, *names: str) -> Hit | None:
        hit = self.first(stretch, *names)
        following = hit and self.first((hit[1], stretch[1]), "Behaving")
        return None if hit and following and following[0] == hit[1] else hit

    def needed_product_change(self, chore: Hit) -> bool:
        """Tests that pass once the product alone is changed were right, and a typo in code is a bug."""
        changed = self.state.record.files
        files = [file for file in changed if path_role(file.path) == "source"]
        changes_code = any(path_role(run.path) == "source" for run in self.state.diff.runs)
        if self.has(chore, "Slip"):
            return changes_code
        is_unread = bool(files) and not any(file.patch for file in files)
        tests_stand = all(path_role(file.path) != "test" for file in changed)
        return (changes_code or is_unread) and tests_stand and not self.has(chore, "Docs", "Tidying")

    def remedies(self) -> list[Finding]:
        """What the title says was supplied, such as a check or support for a dependency's new version."""
        return [each for each in self._findings if each.signal.needs_repair and each.block.section == "title"]

    def test_name(self, stretch: Hit) -> Hit | None:
        words = self.state.words
        if not _MAY_BE_TEST_OR_PAGE.search(" ".join(words[stretch[0] : stretch[1]])):
            return None
        return next(((at, at + 1) for at in range(*stretch) if _TEST_OR_PAGE.search(words[at][-80:])), None)

    def fix(self, rule: str, quote: Hit) -> Fact:
        return Fact("Fix", "stated", thresholds.VERDICT_RULES[rule], rule, self.evidence(quote))

    def no_fix(self, rule: str, quote: Hit) -> Fact:
        return Fact("NotFix", "stated", thresholds.VERDICT_RULES[rule], rule, self.evidence(quote))
