"""Invented histories with their facts, made of so few titles, names and paths that every rule applies.

Each has much of only some of what ties changes together. With much of all, any update would link
nearly every change, and nothing that it overlooks would show.
"""

import random
from datetime import UTC, datetime, timedelta
from hashlib import sha1

from kg.link.tree import SWEEPING
from kg.model import (
    Behaviour,
    Evidence,
    Fact,
    Facts,
    FileChange,
    Landing,
    Link,
    Mention,
    PullRequest,
    Story,
    Target,
)

WORDS = ["pad", "pool", "tile", "conv", "norm", "cast", "scan"]
FOLDERS = ["src", "src/ops", "lib", "pool", "tests"]
SYMBOLS = ["Run", "Pad", "Pad::Run", "Pad::Grow", "Pool::Run", "pool", "Tiles", "Cast", "Scan::Step"]
AREAS = ["Tile", "tile", "Tiles", "Cast", "cast", "Pad"]
RELATIONS = ["mentions", "closes", "reverts", "relands", "backportOf", "introducedBy"]
HABITS = [
    "links",
    "releases",
    "titles",
    "patches",
    "lines",
    "moves",
    "files",
    "symbols",
    "areas",
    "paths",
    "sweeps",
]
BULK = tuple(FileChange(f"bulk/{at}.cc") for at in range(SWEEPING + 1))
QUOTE = Evidence("title", "")


def sha_of(number):
    return sha1(str(number).encode()).hexdigest()


class RandomHistory:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.records, self.facts, self.live = [], [], {"README.md"}
        self.titles = [self.sentence() for _ in range(25)]
        self.much = set(self.random.sample(HABITS, 4))

    def grow(self, count):
        for _ in range(count):
            number, on_default = len(self.records) + 1, not self.habit("releases", 0.3)
            files = tuple({file.path: file for file in self.some(self.file, 3, on_default)}.values())
            files += BULK if self.habit("sweeps", 0.2) else ()
            patch = self.random.randrange(30) if self.habit("patches", 0.5) else 100 + number
            record = PullRequest(
                self.pick(self.titles) if self.habit("titles", 0.4) else f"{self.sentence()} {number}",
                self.pick(["", "", f"* {self.pick(self.titles)}", f"PiperOrigin-RevId: {number}"]),
                origin="git",
                repo="acme/lib",
                number=number,
                sha=sha_of(number),
                author=self.pick(["dev-a", "dev-b"]),
                merged_at=f"{datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=number):%Y-%m-%dT%H:%M:%SZ}",
                files=files,
                landing=Landing(on_default=on_default, patch_id=sha_of(-patch)),
            )
            self.records.append(record)
            self.facts.append(self.facts_of(record))

    def revise(self):
        """Give an earlier record other facts, as a label or a new template line does."""
        at = self.random.randrange(len(self.records))
        self.facts[at] = self.facts_of(self.records[at])

    def file(self, on_default):
        new = f"{self.pick(FOLDERS)}/{self.pick(WORDS)}.{self.pick(['cc', 'h'])}"
        old = self.pick(sorted(self.live))
        kind = self.pick(["added", "deleted", "renamed"]) if self.habit("moves", 0.5) else "modified"
        kind = "added" if len(self.live) < 4 or self.habit("files", 0.3) else kind
        if on_default and kind != "modified" and old != "README.md":
            self.live -= {old} if kind != "added" else set()
        if on_default and kind in ("added", "renamed"):
            self.live.add(new)
        argument = self.pick(WORDS) if self.habit("lines", 0.6) else self.random.random()
        patch = f"@@ -1 +1 @@\n+check({argument});"
        path = new if kind in ("added", "renamed") else old
        return FileChange(path, kind, old if kind == "renamed" else None, patch)

    def facts_of(self, record):
        links = tuple(self.link(record.number) for _ in range(2) if self.habit("links", 0.3))
        mentions = tuple(self.mentions(record))
        if self.chance(0.5):
            return Facts(Fact("NotFix", "stated", 0.9, "test"), components=mentions, links=links)
        named = [self.pick(mentions) if mentions and self.chance(0.5) else None for _ in range(2)]
        actor, callee = next(self.mentions(record), None), next(self.mentions(record), None)
        story = Story(
            fault_in=named[0],
            behaviours=(Behaviour(actor, "did", "call", named[1], "test", QUOTE),) if actor else (),
            adds_calls=(callee,) if callee else (),
        )
        verdict = Fact("Fix", "inferred" if self.chance(0.1) else "stated", 0.9, "test")
        return Facts(verdict, components=mentions, links=links, story=story)

    def mentions(self, record):
        if record.files and self.habit("symbols", 0.3):
            evidence = Evidence("patch", "", path=self.pick(record.files[:3]).path)
            yield Mention(self.pick(SYMBOLS), "symbol", "patch", "test", evidence)
        for habit, kind, names in (
            ("paths", "file", [f"{word}.cc" for word in WORDS]),
            ("paths", "directory", FOLDERS),
            ("areas", "area", AREAS),
            ("symbols", "symbol", SYMBOLS),
            ("areas", "symbol", AREAS),
            ("areas", "backend", ["cuda", "xpu", "rocm"]),
        ):
            if self.habit(habit, 0.25):
                yield Mention(self.pick(names), kind, "stated", "test", QUOTE)

    def link(self, own):
        """Some lead to a change that is yet to come, or that never will."""
        number, title = max(1, own + self.random.randint(-30, 10)), self.pick(self.titles)
        target = self.pick(
            [
                Target(number=number),
                Target(number=1000 + number % 5),
                Target("Acme/Old-Lib" if own > 40 else "acme/old-lib", number),
                Target(sha=sha_of(number)[:9]),
                Target(revision=str(number)),
                Target(title=title),
                Target(title=f"{title[:-6]}…"),
            ]
        )
        return Link(self.pick(RELATIONS), target, "stated", "test", QUOTE)

    def sentence(self):
        return "Mend the " + " ".join(self.random.choices(WORDS, k=3))

    def some(self, make, most, *arguments):
        return [make(*arguments) for _ in range(self.random.randint(0, most))]

    def pick(self, options):
        return self.random.choice(options)

    def habit(self, name, share):
        return self.chance(share if name in self.much else share / 15)

    def chance(self, share):
        return self.random.random() < share
