"""Retrain the three models of a story, and measure them on projects that they have not learnt from."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from spacy.tokens import Doc

from kg.errors import KgError
from kg.extract.classifier.features import FLAGS
from kg.extract.classifier.model import Model, save_models
from kg.extract.pipeline import STEPS, Extractor
from kg.extract.resolver.decisions import Decisions
from kg.extract.resolver.story import settle_story
from kg.extract.state import state_of
from kg.extract.story.behaviours import BehaviourFinder, describe_pairings
from kg.extract.story.clause_features import describe_clauses
from kg.extract.story.faults import FaultFinder, describe_suspects
from kg.extract.story.models import RIGHT, WEIGHTS, WRONG
from kg.extract.story.quotes import QuoteFinder
from kg.extract.story.words import Prose
from kg.sources.git.runner import Git
from tools.training.examples import clone_argument, without_patches
from tools.training.fitting import Hyperparameters, Sample, fit_subsets
from tools.training.stories import INVENTED, PARTS, LabelledFix, read_invented, read_real

FOLDS = 4
INVENTED_WEIGHT = 2.0  # they are few, and their labels leave nothing out
WITHOUT_DIFF = 4  # one fix in so many is learnt a second time without its diff, as a saved page has it


class Reading(NamedTuple):
    fix: LabelledFix
    doc: Doc
    prose: Prose
    fold: int


class Stage(NamedTuple):
    name: str
    step: Callable[[], QuoteFinder | FaultFinder | BehaviourFinder]
    samples: Callable[[LabelledFix, Prose], Iterator[Sample]]
    classes: tuple[str, ...]
    chosen: Hyperparameters


def clause_samples(fix: LabelledFix, prose: Prose) -> Iterator[Sample]:
    clauses = prose.state.story.clauses
    for at, features in describe_clauses(prose):
        quote = prose.evidence(clauses[at].span).quote
        if fix.was_read(quote):
            parts = tuple(part for part in PARTS if fix.tells(quote, part))
            yield Sample(features, parts[:1] if "symptom" in parts else parts or ("neither",))


def suspect_samples(fix: LabelledFix, prose: Prose) -> Iterator[Sample]:
    for suspect, features in describe_suspects(prose):
        yield Sample(features, (RIGHT if fix.held_fault(suspect.mention, prose.state.components) else WRONG,))


def actor_samples(fix: LabelledFix, prose: Prose) -> Iterator[Sample]:
    for (clause, verb, actor), features in describe_pairings(prose):
        if fix.was_read(prose.evidence(clause.span).quote):
            is_right = fix.matching(actor.name.text, verb.mood, verb.action)
            yield Sample(features, (RIGHT if is_right else WRONG,))


def _chosen(penalty: float, **scales: float) -> Hyperparameters:
    return Hyperparameters(penalty, {FLAGS: 1.0, **scales}, group_share=0, min_count=4, steps=50)


STAGES = (
    Stage(
        "clauses",
        QuoteFinder,
        clause_samples,
        (*PARTS, "neither"),
        _chosen(20.0, lists=3, opening=2, words=2.5, title=2, earlier=1.5, later=1.5, topic=1.5),
    ),
    Stage("suspects", FaultFinder, suspect_samples, (RIGHT, WRONG), _chosen(30.0, context=3, undiffed=3)),
    Stage(
        "actors",
        BehaviourFinder,
        actor_samples,
        (RIGHT, WRONG),
        _chosen(10.0, verb=3, rest=1.5, clause=2, path=3, context=2),
    ),
)


def read(fixes: Sequence[LabelledFix]) -> list[Reading]:
    """Each fix as far as the rules read it. A project stays in one fold; invented fixes have none."""
    extractor = Extractor()
    extractor.nlp.select_pipes(disable=STEPS[STEPS.index("quotes") :])
    docs = extractor.read((fix.record for fix in fixes), is_shown=False)
    return [
        Reading(
            fix, doc, prose, crc32((fix.message if fix.project == INVENTED else fix.project).encode()) % FOLDS
        )
        for fix, doc in zip(fixes, docs, strict=True)
        if (prose := state_of(doc).story.prose)
    ]


def train(stage: Stage, readings: Sequence[Reading]) -> Model:
    """Also runs the step on each fix with a model of the other folds, so the next stage meets its errors."""
    samples, folds = [], []
    for each in readings:
        weight = INVENTED_WEIGHT if each.fix.project == INVENTED else 1.0
        for sample in stage.samples(each.fix, each.prose):
            samples.append(replace(sample, weight=weight, key=(each.fix.message,)))
            folds.append(each.fold)
    # No sample is of the last fold, so the last model learns from all.
    subsets = ([at for at, own in enumerate(folds) if own != fold] for fold in range(FOLDS + 1))
    *partial, whole = fit_subsets(samples, subsets, {name: name for name in stage.classes}, stage.chosen)
    step = stage.step()
    for each in readings:
        step.models = {stage.name: partial[each.fold]}
        step(each.doc)
    return whole


def outcomes(reading: Reading) -> Iterator[tuple[str, list[bool], int]]:
    """For each part: whether each answer is right, and how many the text gives."""
    fix, state = reading.fix, reading.prose.state
    story = settle_story(state, Decisions())
    for part, quote in (("explanation", story.explanation), ("repair", story.repair)):
        is_judged = quote is not None and fix.was_read(quote.text)
        yield part, [fix.tells(quote.text, part)] if quote and is_judged else [], bool(fix.parts[part])
    faults = [fix.held_fault(story.fault_in, state.components)] if story.fault_in else []
    yield "fault_in", faults, any(name.startswith("+") for name in fix.faults)
    told = [bool(fix.matching(each.actor.name, each.mood, each.action)) for each in story.behaviours]
    yield "behaviours", told, len(fix.behaviours)


def measure(readings: Sequence[Reading]) -> Iterator[str]:
    counts: dict[str, list[tuple[int, int, int, int]]] = {}
    for reading in readings:
        for part, right, given in outcomes(reading):
            counts.setdefault(part, []).append((sum(right), len(right), min(sum(right), given), given))
    for part, rows in counts.items():
        correct, answers, found, told = map(sum, zip(*rows, strict=True))
        yield f"{part}: right {correct} of {answers}, found {found} of {told}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.train_stories", description=__doc__)
    parser.add_argument(
        "--clone", action="append", required=True, metavar="OWNER/NAME=PATH", type=clone_argument
    )
    parser.add_argument("--measure", action="store_true", help="print the figures and write nothing")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go")
    args = parser.parse_args()
    try:
        with ExitStack() as stack:
            real = list(read_real({name: stack.enter_context(Git(path)) for name, path in args.clone}))
    except (KgError, OSError) as error:
        parser.exit(1, f"{error}\n")
    if not real:
        parser.exit(1, "these clones hold no commit of tools/labels/stories.tsv\n")
    readings = read(real)
    bare = [replace(fix, record=without_patches(fix.record)) for fix in real[::WITHOUT_DIFF]]
    everything = readings + read([*bare, *read_invented()])
    models = {stage.name: train(stage, everything) for stage in STAGES}
    print(*measure(readings), sep="\n")
    if not args.measure:
        save_models(models, args.output)
        print(f"Wrote {args.output} from {len(readings)} real fixes")


if __name__ == "__main__":
    main()
