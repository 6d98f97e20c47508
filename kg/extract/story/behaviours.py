"""Who did what to what, where a fix tells of its fault."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from spacy.tokens import Doc

from kg.extract import thresholds
from kg.extract.classifier.features import Features
from kg.extract.resolver.story import best_explanation
from kg.extract.story.actors import Actor, describe_actors, tie_of
from kg.extract.story.candidates import WeighedBehaviour
from kg.extract.story.models import RIGHT, WithStoryModels
from kg.extract.story.roles import Clause
from kg.extract.story.verbs import Verb, object_end
from kg.extract.story.words import Name, Prose
from kg.model import Behaviour


class Pairing(NamedTuple):
    clause: Clause
    verb: Verb
    actor: Actor  # a possible one


class BehaviourFinder(WithStoryModels):
    """The step `behaviours`: a small linear model weighs each verb with each of its possible actors."""

    def read(self, docs: list[Doc]) -> list[Doc]:
        for prose, pairings in self.weigh("actors", docs, describe_pairings):
            for (clause, verb), options in groupby(pairings, key=lambda each: each[0][:2]):
                chance, actor = max(
                    (chances[RIGHT] + _bonus(prose, *pairing), pairing.actor) for pairing, chances in options
                )
                if chance >= thresholds.CANDIDATE:
                    behaviour = _behaviour(prose, clause, verb, actor)
                    prose.state.story.behaviours.append(WeighedBehaviour(behaviour, min(chance, 1.0)))
        return docs


def describe_pairings(prose: Prose) -> Iterator[tuple[Pairing, Features]]:
    """Verb by verb."""
    culprit = _culprit(prose)
    for clause, verb in prose.state.story.verbs:
        for actor, features in describe_actors(prose, clause, verb, culprit):
            yield Pairing(clause, verb, actor), features


def _bonus(prose: Prose, clause: Clause, verb: Verb, actor: Actor) -> float:
    """For a plain wording in the explanation: `X frees Y twice`, `Y should be freed by X`."""
    explanation = best_explanation(prose.state)
    if not explanation or not explanation.span[0] <= verb.start < explanation.span[1]:
        return 0.0
    tie = tie_of(prose, clause, verb, actor)
    if tie == "agent" and verb.mood == "should":
        return thresholds.PLAINLY_TOLD[verb.mood]
    guilt = prose.state.story.guilt
    own = guilt.get(actor.name.text, 0.0)
    if verb.mood == "did":
        is_next = tie == "agent" or any(each.predicate == verb.lead for each in clause.subjects)
        is_background = prose.has((verb.end, clause.end), "Contrast", "Rightly")
        is_plain = (
            tie in ("subject", "agent") and is_next and own == max(guilt.values()) and not is_background
        )
    else:
        is_plain = tie in ("subject", "agent") or prose.after(verb.lead, "Without") is not None
    return thresholds.PLAINLY_TOLD[verb.mood] if is_plain and own >= thresholds.CULPRIT else 0.0


def _culprit(prose: Prose) -> Name | None:
    guilt = prose.state.story.guilt
    likely = (name for name in prose.possible_names if guilt.get(name.text, 0) >= thresholds.CULPRIT)
    return max(likely, key=lambda name: guilt[name.text], default=None)


def _behaviour(prose: Prose, clause: Clause, verb: Verb, actor: Actor) -> Behaviour:
    """Its quote runs from the actor, or else from the start of the clause, to the end of the object."""
    start = actor.name.start if actor.link == "before" and verb.form != "passive" else clause.start
    if start in prose.code:
        start -= 1  # its opening mark
    end = max(object_end(prose, (verb.end, clause.end)), verb.target.end if verb.target else 0)
    span = min(start, verb.lead), max(end, actor.name.end) if actor.link == "after" else end
    target = verb.target and prose.mention(verb.target, "target")
    mention = prose.mention(actor.name, "actor")
    return Behaviour(mention, verb.mood, verb.action, target, f"actor-{actor.link}", prose.evidence(span))
