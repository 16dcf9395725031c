from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from knnbook.core.choices import Choice
from knnbook.core.intervals import Interval
from knnbook.study import confirming, rules
from knnbook.study.confirming import SecondLooks
from knnbook.study.sampling import balanced_sample, every_reading
from knnbook.study.search import Plan, Study
from knnbook.study.trials import Trial

CHOICES = [
    Choice(name, "", "1", 0, dict.fromkeys(range(size), ""))
    for name, size in zip("abcd", (4, 3, 5, 2), strict=True)
]
BEATS = rules.beats().judge


class Simulated:
    def __init__(self, run):
        self.run = run

    def outcomes(self, page, parameters):
        return [self.run(page, given) for given in parameters]

    def offers(self, page, parameters):
        return True


def study(effects, seed=0, half=1.96, parameters="abcd", rounds=8, choices=CHOICES):
    """One page, each of whose claims has a lead of ``effect(reading)``, and unit noise."""

    def run(page, given):
        noise = np.random.default_rng(given["seed"]).normal(size=len(effects))
        leads = (effect(given) + e for effect, e in zip(effects.values(), noise, strict=True))
        return {
            c: BEATS(Interval(x, x - half, x + half)) for c, x in zip(effects, leads, strict=True)
        }

    return Study(choices, {"page": Plan([*parameters, "seed"], rounds)}, Simulated(run), seed)


@pytest.mark.parametrize("half", [1.96, 0.5])  # which replicate by luck 2.5 % and 31 % of the time
def test_with_no_true_effect_a_claim_is_confirmed_at_most_one_time_in_twenty(half):
    nothing = {f"claim {number}": lambda reading: 0 for number in range(50)}
    findings = [f for seed in range(4) for f in study(nothing, seed, half).findings.items()]
    lucky = sum(rules.REPLICATED in finding.counts(claim) for claim, finding in findings)
    confirmed = sum(each.verdict in (rules.REPLICATED, rules.DEPENDS) for _, each in findings)
    assert lucky > len(findings) / 2  # what a search without confirmation would report
    assert confirmed <= len(findings) / 20


def test_the_books_verdicts_and_the_choices_that_decide():
    found = study(
        {
            "always": lambda r: 9,
            "nearly always": lambda r: -9 if (r["a"], r["b"]) == (0, 0) else 9,
            "jointly": lambda r: 9 if (r["a"], r["d"]) == (2, 1) else -9 + 3 * (r["a"] == 2),
            "never": lambda r: -9,
            "unclear": lambda r: -1,
        }
    )
    assert [finding.verdict for finding in found.findings.values()] == [
        *("replicated", "replicated", "depends on the reading", "not replicated", "inconclusive")
    ]
    assert found.findings["jointly"].decided_by[0] == "a"
    assert (found.together["a"], found.together["d"]) == (2, 1)
    assert found.held == {"always", "nearly always", "jointly"}


def test_the_reading_under_which_most_hold_may_lie_outside_the_sample():
    tried = balanced_sample(CHOICES)
    best = next(reading for reading in every_reading(CHOICES) if reading not in tried)
    found = study({name: lambda r, name=name: 9 if r[name] == best[name] else -9 for name in best})
    assert found.together == best and len(found.held) == 4


def test_a_reading_that_the_sample_lacks_is_found_and_listed():
    best = next(r for r in every_reading(CHOICES) if r not in balanced_sample(CHOICES))

    def effect(reading):
        return 6 - 12 * sum(reading[name] != value for name, value in best.items())

    finding = study({"c": effect}).findings["c"]
    assert (finding.verdict, finding.confirmed) == (rules.DEPENDS, best)
    assert finding.counts("c")[rules.REPLICATED] == 1 and len(finding.trials) == 61


@pytest.mark.parametrize(("rate", "fewest", "most"), [(0.5, 0, 12), (0.9, 390, 400)])
def test_how_often_a_reading_is_confirmed(rate, fewest, most):
    rng = np.random.default_rng(0)

    def run(reading, number):
        verdict = rules.REPLICATED if rng.random() < rate else rules.NOT_REPLICATED
        return Trial("page", reading, reading, {"c": rules.Outcome(verdict, "")})

    looks = SecondLooks(lambda reading, numbers: [run(reading, n) for n in numbers])
    assert fewest <= sum(bool(looks.passing("c", {"a": value})) for value in range(400)) <= most


def test_a_lone_good_reading_is_found_though_it_often_misses():
    lone = balanced_sample(CHOICES)[7]
    nine_in_ten = {"c": lambda r: 1.96 + 1.28 if lone.items() <= r.items() else -1}
    found = [study(nine_in_ten, seed, rounds=1).findings["c"] for seed in range(40)]
    missed = [each for each in found if not each.trials[7].replicates("c")]
    assert any(each.confirmed == lone for each in missed)
    assert sum(each.confirmed == lone for each in found) >= 38


def test_only_a_tally_near_a_bar_gets_further_rounds_and_they_steady_it():
    near = {"c": lambda r: 1.96 if r["b"] == 0 else 9}  # five runs in six, on average
    verdicts = {
        rounds: Counter(
            study(near, seed, rounds=rounds).findings["c"].verdict for seed in range(40)
        )
        for rounds in (1, 8)
    }
    assert verdicts[1][rules.DEPENDS] >= 4 and verdicts[8][rules.DEPENDS] <= 1
    assert len(study({"c": lambda r: 9 * r["d"]}).trials["page"]) == 60


def test_partly_needs_half_of_the_readings():
    def run(page, given):
        return {"c": rules.at_least([9, 2], "").judge(given[page])}

    verdicts = [
        Study(CHOICES, {page: Plan([page], 8)}, Simulated(run), 0).findings["c"].verdict
        for page in "ab"
    ]
    assert verdicts == ["partly", "not replicated"]


def test_few_combinations_are_all_run_and_no_two_trials_share_a_seed():
    studies = [
        study({"c": lambda r: 9 * r["a"]}, seed, parameters="ab", rounds=1) for seed in (0, 1)
    ]
    readings = Counter(repr(trial.reading) for trial in studies[0].trials["page"])
    assert len(readings) == 12 and set(readings.values()) == {2}
    trials = [
        t for each in studies for t in [*each.trials["page"], *each.second_looks["page"].made()]
    ]
    assert len({trial.parameters["seed"] for trial in trials}) == len(trials) > 48


def test_the_sample_is_balanced_and_opens_with_the_defaults():
    sample = balanced_sample(CHOICES)
    assert sample[0] == dict.fromkeys("abcd", 0)
    for choice in CHOICES:
        assert set(Counter(r[choice.parameter] for r in sample).values()) == {
            60 / len(choice.values)
        }
    for one, other in combinations(CHOICES, 2):
        pairs = Counter((r[one.parameter], r[other.parameter]) for r in sample)
        assert len(pairs) == len(one.values) * len(other.values)


def test_looks_taken_side_by_side_are_those_of_a_test_that_takes_them_one_by_one():
    for draws in np.random.default_rng(0).random((200, 400)) < 0.75:
        scores = np.cumsum(np.where(draws, 1, confirming.MISS))
        last = np.argmax((scores <= confirming.DROPPED) | (scores >= confirming.CONFIRMED))
        verdicts = np.where(draws, rules.REPLICATED, rules.PARTLY)
        trials = [Trial("page", {}, {}, {"c": rules.Outcome(each, "")}) for each in verdicts]
        looks = SecondLooks(lambda _, numbers, trials=trials: [trials[n] for n in numbers])
        assert bool(looks.passing("c", {})) == (scores[last] > 0)
        assert len(looks.made()) == last + 1


def test_a_choice_is_weighed_only_on_the_trials_that_used_it():
    def effect(reading):  # b parts the trials only where it is said not to be used
        return 9 if reading["a"] == 0 or reading["b"] == 0 else -9

    needing = [CHOICES[0], replace(CHOICES[1], when={"a": [0]}), *CHOICES[2:]]
    assert "b" in study({"c": effect}).findings["c"].decided_by
    assert study({"c": effect}, choices=needing).findings["c"].decided_by == ["a"]
