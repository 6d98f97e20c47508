"""Describe a record to the classifier: its words, its paths, its diff and what the rules found."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

from kg.code.paths import path_role
from kg.extract import thresholds
from kg.extract.clauses import MatchedText
from kg.extract.patch.diff import Diff
from kg.extract.patch.names import words_of
from kg.extract.patch.runs import Run
from kg.extract.patch.syntax import language_of
from kg.extract.resolver.decisions import Decisions
from kg.extract.resolver.evidence import evident_classes
from kg.extract.resolver.story import best_explanation
from kg.extract.resolver.verdict import by_evidence
from kg.extract.state import DocState
from kg.ontology.lexicon import Lexicon

Features = dict[str, list[str]]
"""Names by family. A family counts the same whether it has few names or many."""

FLAGS = "flag"  # the one family whose names each count in full
_MAX_TITLE_WORDS = 40
_MAX_BODY_WORDS = 250
_OPENING = 80
_MAX_FILES = 12
_MAX_TOKENS = 60
_LINE = 20  # tokens
_STEM = 5
_NAME = re.compile(r"[^\W\d]\w*")
_KEYWORDS = frozenset(
    [
        "if",
        "elif",
        "else",
        "for",
        "while",
        "return",
        "raise",
        "throw",
        "assert",
        "try",
        "not",
        "and",
        "or",
        "is",
        "in",
        "None",
    ]
)
_OWN_WORDS = ("prose", "log", "ticked", "draft")


def verdict_features(state: DocState) -> Features:
    _, body, shared = _words(state)
    verdict, _ = by_evidence(state)
    flags = [f"rule {verdict.rule}", f"verdict {verdict.id}"]
    if files := state.record.files:
        flags.append(f"files {len(files).bit_length()}")
        flags += [f"role {path_role(file.path)}" for file in files[:_MAX_FILES]]
    if state.diff.lines:
        flags.append(f"lines {state.diff.lines.bit_length()}")
    edits = [edit.name for edit in state.diff.edits]
    return shared | {"edit": edits, "body": body[:_OPENING], FLAGS: flags}


def class_features(state: DocState, lexicon: Lexicon) -> Features:
    title, body, shared = _words(state)
    runs, files = state.diff.runs, state.record.files[:_MAX_FILES]
    paths = [file.path for file in files if path_role(file.path) not in ("test", "docs")]
    story = state.story
    told = [best.span for best in (best_explanation(state), *story.repairs[:1]) if best]
    text = MatchedText(state)
    suggestive = [name for name in shared["body-list"] if name in lexicon.hints or name in lexicon.signals]
    lists = {
        "title": shared["title-list"],
        "body": shared["body-list"],
        "told": [name for span in told for name in suggestive if text.has(span, name)],
    }
    return shared | {
        "stem": _stems(title + body),
        "told": _stems([word for start, end in told for word in state.words[start:end]]),
        "story": [
            f"{each.mood} {each.action}"
            for each, weight in story.behaviours
            if weight >= thresholds.BEHAVIOUR
        ]
        + [kind.id for kind in story.repair_kinds],
        "path": [word for path in paths for word in _path_words(path)],
        "kind": [kind for path in paths for kind in _path_kinds(path)],
        "note": _stems([word for run in runs for word in run.comment_words()]),
        "line": _code_words([token for run in runs for token in run.new[:_LINE] or run.old[:_LINE]]),
        "form": [form for run in runs for form in _forms(run)],
        "gained": _code_words([token for run in runs for token in run.gained]),
        "lost": _code_words([token for run in runs for token in run.lost]),
        "gained-topic": [topic for run in runs for topic in run.gains],
        "lost-topic": [topic for run in runs for topic in run.losses],
        FLAGS: [*_rule_flags(state, lexicon), *_diff_flags(state.diff), *_hint_flags(lists, lexicon)],
    }


def _words(state: DocState) -> tuple[list[str], list[str], Features]:
    """The title's words, the description's own, and the features that both make."""
    text = MatchedText(state)
    title_end = text.tokens(state.blocks[0]).end
    title = state.words[: min(title_end, _MAX_TITLE_WORDS)]
    body: list[str] = []
    for block in state.blocks:
        if len(body) >= _MAX_BODY_WORDS:
            break
        if block.section in _OWN_WORDS:
            start, end = text.tokens(block)
            body += state.words[start : min(end, start + _MAX_BODY_WORDS)]
    hits = state.hits.items()
    features = {
        "title": _with_stems(title),
        "pair": list(map(" ".join, pairwise(["^", *title]))),
        "title-list": [name for name, spans in hits if spans and spans[0][0] < title_end],
        "body-list": [name for name, spans in hits if spans and spans[-1][0] >= title_end],
    }
    return title, body, features


def _hint_flags(lists: Features, lexicon: Lexicon) -> list[str]:
    """The classes whose words occur in each place, whether or not the conditions of their signals hold."""
    flags = []
    for place, names in lists.items():
        flags += [f"{place}-hint {lexicon.hints[name]}" for name in names if name in lexicon.hints]
        flags += [
            f"{place}-phrase {lexicon.signals[name].concept}" for name in names if name in lexicon.signals
        ]
    return flags


def phrase_features(words: list[str]) -> Features:
    """A bare phrase, as if it stood in a title."""
    return {"title": _with_stems(words), "stem": _stems(words)}


def _stems(words: list[str]) -> list[str]:
    return [word[:_STEM] for word in dict.fromkeys(words) if len(word) > 2]


def _with_stems(words: list[str]) -> list[str]:
    return words + [word[:_STEM] + "~" for word in words if len(word) >= _STEM]


def _rule_flags(state: DocState, lexicon: Lexicon) -> list[str]:
    """Flags that end in a class share a weight across classes, so rare ones need no examples."""
    facts = evident_classes(state, lexicon, Decisions())
    flags = [f"{fact.basis} {fact.id}" for fact in facts]
    flags += [f"sure {fact.id}" for fact in facts if fact.confidence >= 0.85]
    flags += [f"titled {fact.id}" for fact in facts if fact.evidence and fact.evidence.field == "title"]
    flags += [f"found {finding.signal.concept}" for finding in state.asserted()]
    flags += [f"{'hint' if edit.share >= 0.5 else 'trace'} {fact.id}" for fact, edit in state.diff.hints]
    return flags


def _diff_flags(diff: Diff) -> list[str]:
    flags = [f"{'mainly' if edit.share >= 0.5 else 'partly'} {edit.name}" for edit in diff.edits]
    return [*flags, f"lines {diff.lines.bit_length()}"] if diff.lines else flags


def _forms(run: Run) -> list[str]:
    """Whether a run adds, removes or replaces, how it opens, and what a small one swaps."""
    kind = "replaced" if run.old and run.new else "added" if run.new else "removed"
    forms = [f"{kind} {run.language} {min(run.size, 4)}", f"{kind} {_outline((run.new or run.old)[:1])}"]
    if run.old and run.new and len(run.gained) + len(run.lost) <= 4:
        forms.append(f"{_outline(run.lost)} to {_outline(run.gained)}")
    return forms


def _outline(tokens: list[str]) -> str:
    return " ".join(map(_token_form, tokens))


@lru_cache(maxsize=1 << 14)
def _token_form(token: str) -> str:
    return token if token in _KEYWORDS else _NAME.sub("x", _token_words(token)[0])


def _code_words(tokens: list[str]) -> list[str]:
    return list(chain.from_iterable(map(_token_words, dict.fromkeys(tokens[:_MAX_TOKENS]))))


@lru_cache(maxsize=1 << 16)
def _token_words(token: str) -> Sequence[str]:
    if token[0] in "\"'":
        return ['""']
    return words_of(token) or ["9" if token[0].isdigit() and len(token) > 1 else token]


@lru_cache(maxsize=1 << 14)
def _path_words(path: str) -> Sequence[str]:
    """Without the top folder, which mostly names the project."""
    return words_of(path.partition("/")[2][-80:] or path)


@lru_cache(maxsize=1 << 14)
def _path_kinds(path: str) -> list[str]:
    return [path_role(path), language_of(path), "." + path.rpartition(".")[2][-5:]]
