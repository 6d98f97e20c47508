import csv
import json
import re

import numpy as np
import pytest

from kg.extract.classifier.model import load_models, save_models
from kg.model import Fact, Facts
from kg.ontology.lexicon import load_lexicon
from tools.training.examples import LABELS, read_public
from tools.training.fitting import Hyperparameters, Sample, fit
from tools.training.measuring import report

GROUPS = {"Leak": "Memory", "Null": "Memory", "Race": "Threads", "Rare": "Other"}
HYPERPARAMETERS = Hyperparameters(0.1, {"title": 1.0, "flag": 1.0})


def samples(*pairs):
    return [
        Sample(features, classes, key=(at, n))
        for at, (features, classes) in enumerate(pairs)
        for n in range(9)
    ]


def likeliest(model, features):
    (chances,) = model.probabilities([features])
    return max(chances, key=chances.get)


@pytest.fixture(scope="module")
def words():
    return samples(
        ({"title": ["drip"]}, ("Leak",)), ({"title": ["void"]}, ("Null", "Race")), ({}, ("Leak", "Race"))
    )


def test_a_label_may_allow_several_classes(words):
    model = fit(words, GROUPS, HYPERPARAMETERS)
    (chances,) = model.probabilities([{"title": ["void", "unseen"]}])
    assert chances["Null"] + chances["Race"] > 0.8
    assert likeliest(model, {"title": ["drip"]}) == "Leak"


def test_a_flag_counts_for_a_class_that_has_no_example():
    model = fit(
        samples(*(({"flag": [f"stated {name}"]}, (name,)) for name in ("Leak", "Race"))),
        GROUPS,
        Hyperparameters(10, {"flag": 1.0}),
    )
    assert likeliest(model, {"flag": ["stated Rare"]}) == "Rare"


def test_training_repeats_itself_and_survives_saving(words, tmp_path):
    model = fit(words, GROUPS, HYPERPARAMETERS)
    assert np.array_equal(model.weights, fit(words, GROUPS, HYPERPARAMETERS).weights)
    save_models({"cause": model}, tmp_path / "weights.npz")
    loaded = load_models(tmp_path / "weights.npz")["cause"]
    features = {"title": ["drip"]}
    (before,), (after,) = (each.probabilities([features]) for each in (model, loaded))
    assert after == pytest.approx(before, abs=0.01)


def test_a_sample_is_weighed_alike_in_any_company(words):
    model = fit(words, GROUPS, HYPERPARAMETERS)
    several = [{"title": ["drip", "void", "drip"]}, {}, {"title": ["unseen"], "other": ["drip"]}]
    together = model.probabilities(several)
    assert together == [model.probabilities([each])[0] for each in several]
    assert together[0] == model.probabilities([{"title": ["void", "drip"]}])[0] != together[1]
    assert together[1] == together[2]


def test_a_set_is_read_and_scored(tmp_path):
    (tmp_path / "labelled").mkdir()
    (tmp_path / "label-map.json").write_text('{"CWE-401": ["MemoryLeak"]}')
    row = json.dumps({"title": "Mend it", "gold": {"is_fix": True, "cause": "CWE-401"}})
    (tmp_path / "labelled" / "study.jsonl").write_text(f"{row}\n" * 4)
    examples = list(read_public(tmp_path, {}))
    assert {example.project for example in examples} == {"study"}

    verdict = Fact("Fix", "stated", 1.0, "rule")
    causes = [
        ("MemoryLeak", "patch"),
        ("Typo", "patch"),
        ("MemoryLeak", "inferred"),
        ("MemoryLeak", "inferred"),
    ]
    answers = [Facts(verdict, (Fact(name, basis, 1.0, "rule"),)) for name, basis in causes]
    lines = [line.split() for line in report(list(zip(examples, answers, strict=True)), load_lexicon(), {})]
    assert ["study", "cause_top1", "0.750", "3/4"] in lines
    assert ["study", "cause_backed_right", "0.500", "1/2"] in lines


def rows_of(name):
    with (LABELS / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_no_commit_is_labelled_twice():
    hashes = [
        row["sha"]
        for name in ("commits.tsv", "sampled.tsv", "held-out.tsv", "statements.tsv")
        for row in rows_of(name)
    ]
    assert all(re.fullmatch("[0-9a-f]{40}", sha) for sha in hashes)
    assert len(set(hashes)) == len(hashes)


def test_no_held_out_project_teaches():
    taught = {
        row["repo"] for name in ("commits.tsv", "sampled.tsv", "statements.tsv") for row in rows_of(name)
    }
    assert taught.isdisjoint(row["repo"] for row in rows_of("held-out.tsv"))


def test_the_labels_name_known_classes():
    rows = [row for name in ("commits.tsv", "sampled.tsv", "held-out.tsv") for row in rows_of(name)]
    names = {name for row in rows for name in re.findall(r"\w+", f"{row['causes']} {row['symptom']}")}
    assert names
    assert names <= load_lexicon().concepts.keys()
