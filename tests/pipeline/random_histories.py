"""Invented histories with their facts. Titles, names and paths are few, so that every rule of linking applies."""

import random
from datetime import UTC, datetime, timedelta
from hashlib import sha1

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
QUOTE = Evidence("title", "")


def sha_of(number):
    return sha1(str(number).encode()).hexdigest()


class RandomHistory:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.records, self.facts, self.live = [], [], {"README.md"}
        self.titles = [self.sentence() for _ in range(40)]

    def grow(self, count):
        for _ in range(count):
            number, on_default = len(self.records) + 1, not self.chance(0.15)
            files = tuple({file.path: file for file in self.some(self.file, 3, on_default)}.values())
            record = PullRequest(
                self.pick(self.titles) if self.chance(0.3) else self.sentence(),
                self.pick(["", "", f"* {self.pick(self.titles)}", f"PiperOrigin-RevId: {number}"]),
                origin="git",
                repo="acme/lib",
                number=number,
                sha=sha_of(number),
                author=self.pick(["dev-a", "dev-b"]),
                merged_at=f"{datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=number):%Y-%m-%dT%H:%M:%SZ}",
                files=files,
                landing=Landing(on_default=on_default, patch_id=sha_of(-self.random.randrange(150))),
            )
            self.records.append(record)
            self.facts.append(self.facts_of(record))

    def file(self, on_default):
        new = f"{self.pick(FOLDERS)}/{self.pick(WORDS)}.{self.pick(['cc', 'h'])}"
        old = self.pick(sorted(self.live))
        kind = self.pick(["modified"] * 6 + ["added", "added", "deleted", "renamed"])
        if on_default and kind != "modified" and old != "README.md":
            self.live -= {old} if kind != "added" else set()
        if on_default and kind in ("added", "renamed"):
            self.live.add(new)
        patch = f"@@ -1 +1 @@\n+check({self.pick(WORDS)}, {self.pick(WORDS)});"
        path = new if kind in ("added", "renamed") else old
        return FileChange(path, kind, old if kind == "renamed" else None, patch)

    def facts_of(self, record):
        links = tuple(self.link(record.number) for _ in range(self.pick([0, 0, 0, 1, 1, 2])))
        mentions = tuple(self.some(self.mention, 3, record))
        if self.chance(0.5):
            return Facts(Fact("NotFix", "stated", 0.9, "test"), components=mentions, links=links)
        actor, fault, callee = (self.mention(record) for _ in range(3))
        story = Story(
            fault_in=fault,
            behaviours=(Behaviour(actor, "did", "call", None, "test", QUOTE),) if self.chance(0.3) else (),
            adds_calls=(callee,) if self.chance(0.3) else (),
        )
        verdict = Fact("Fix", "inferred" if self.chance(0.1) else "stated", 0.9, "test")
        return Facts(verdict, components=mentions, links=links, story=story)

    def mention(self, record):
        kind = self.pick(["changed", "changed", "symbol", "area", "backend", "file", "directory"])
        if kind == "changed" and record.files:
            evidence = Evidence("patch", "", path=self.pick(record.files).path)
            return Mention(self.pick(SYMBOLS), "symbol", "patch", "test", evidence)
        names = {
            "area": AREAS,
            "backend": ["cuda", "xpu", "rocm"],
            "file": [f"{word}.cc" for word in WORDS],
            "directory": FOLDERS,
        }
        kind = kind if kind in names else "symbol"
        return Mention(self.pick(names.get(kind, SYMBOLS)), kind, "stated", "test", QUOTE)

    def link(self, own):
        """Some lead to a change that is yet to come, or that never will."""
        number, title = max(1, own + self.random.randint(-30, 10)), self.pick(self.titles)
        target = self.pick(
            [
                Target(number=number),
                Target(number=1000 + number % 5),
                Target(self.pick(["acme/old-lib", "Acme/Old-Lib"] if own > 40 else ["acme/old-lib"]), number),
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

    def chance(self, share):
        return self.random.random() < share
