"""The contract that the runner holds every method to."""

import re

import pytest

import lexaudit
from lexaudit.attack.methods.contract import Method, Proposal, ask
from lexaudit.attack.methods.registry import METHODS, NAMED_METHODS, MethodEntry
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.report.formats.registry import render
from tests.attack.toy import WEIGHTS, Toy

ROWS = [
    f"The film was {word}. We saw it in week {at}. The KEEP great cast came too. It was a big room."
    for at in range(4)
    for word in ("good", "awful and bad")
]
BUDGET = 10
NAMED = [name for name in NAMED_METHODS if name != "entities"]


class Touchy(Toy):
    """Flips on the usual words, on shouting, and on any text much longer than the rows."""

    def answer(self, text):
        return super().answer(text + " awful" * 3 * (len(text) > 115 or "THE" in text))


@pytest.fixture
def attack(toy_teacher, toy_llm):
    def run(model, method, **options):
        usual = {"teacher": toy_teacher, "profile_queries": 60, "budget": BUDGET}
        usual |= {"llm": toy_llm} if "paraphrase" in method else {}
        usual |= {"profile_queries": 200} if "guided" in method else {}
        return lexaudit.attack(model, ROWS, method=method, protect="keep great", **usual | options)

    return run


@pytest.mark.parametrize("method", [*NAMED, NAMED])
def test_flips_are_real_counted_and_within_the_limits(attack, method):
    model = Touchy(WEIGHTS | {"great": 0, "large": -5})
    report = attack(model, method)
    assert report.queries.total == len(model.received)
    assert report.attack.raw_flip_rate.count
    for row in report.examples:
        assert row.queries <= BUDGET
        for attempt in (one for one in row.attempts.values() if one.outcome == "flipped"):
            assert attempt.adversarial == apply_edits(row.text, attempt.edits)
            assert attempt.adversarial in model.received
            assert model.answer(attempt.adversarial).label != row.prediction
            assert "KEEP great" in attempt.adversarial
    assert {one.method for one in report.attack.methods} == set(report.examples[0].attempts)
    assert attack(Touchy(model.weights), method, batch_size=1).examples == report.examples


class Newcomer(Method):
    """Replaces the first match of `pattern`, after `waste` needless queries."""

    queries_wanted, pattern, replacement, waste = 5, "good", "awful", 0

    def search(self, task):
        yield from ask([[Edit(0, 0, " " * (1 + at))] for at in range(self.waste)])
        match = re.search(self.pattern, task.text)
        return Proposal((Edit(*match.span(), self.replacement),) if match else ())


@pytest.fixture
def newcomer(monkeypatch):
    monkeypatch.setitem(METHODS, "new", MethodEntry("A new method", ""))
    NAMED_METHODS.append("new")
    usual = MethodEntry.load
    monkeypatch.setattr(MethodEntry, "load", lambda entry: usual(entry) if entry.home else Newcomer)
    yield lambda **changes: [monkeypatch.setattr(Newcomer, *one) for one in changes.items()]
    NAMED_METHODS.remove("new")


def test_a_registry_line_is_all_that_a_method_needs(attack, newcomer):
    report = attack(Toy(WEIGHTS | {"great": 0}), ["length", "new"])
    assert report.attack.methods[-1].raw_flip_rate.count == 4
    assert "A new method" in render(report, "text")


def test_the_runner_judges_the_flip_and_the_meaning(attack, newcomer):
    first = attack(Toy(WEIGHTS | {"great": 0}), "new").examples[0]
    assert (first.outcome, first.meaning_kept, first.counts) == ("flipped", False, False)
    newcomer(replacement="great")
    assert attack(Toy(), "new").examples[0].outcome == "held"


@pytest.mark.parametrize("breach", [{"pattern": "great"}, {"waste": BUDGET}])
def test_a_method_cannot_break_the_budget_or_a_protected_span(attack, newcomer, breach):
    newcomer(**breach)
    model = Toy()
    assert {row.cause for row in attack(model, "new").examples} == {"own error"}
    assert all(text in ROWS or "week" not in text for text in model.received)
