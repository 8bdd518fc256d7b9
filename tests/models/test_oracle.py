import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import IncompleteError
from lexaudit.models.oracle import Budget, BudgetError, Oracle, Query
from tests.attack.toy import Toy


def ask(oracle, texts, budget=None):
    budget = budget or Budget(1000)
    return oracle.ask([Query(text, budget, "test") for text in texts])


@given(
    st.lists(st.lists(st.sampled_from(["good ", "bad ", "film "]), max_size=4).map("".join)),
    st.integers(1, 5),
    st.integers(1, 3),
)
def test_answers_in_order_and_sends_each_text_once(texts, batch_size, concurrency):
    model = Toy()
    model.concurrency = concurrency
    oracle = Oracle(model, batch_size)
    assert ask(oracle, texts) == ask(oracle, texts) == [model.answer(text) for text in texts]
    assert sorted(model.received) == sorted(set(texts))
    assert oracle.received == len(model.received)
    assert all(len(batch) <= batch_size for batch in model.batches)


def test_batches_hold_like_lengths():
    model = Toy()
    ask(Oracle(model, 2), ["a" * 50, "b", "c" * 51, "dd"])
    assert model.batches == [["b", "dd"], ["a" * 50, "c" * 51]]


def test_nothing_is_sent_past_the_budget():
    model, budget = Toy(), Budget(2)
    oracle = Oracle(model)
    ask(oracle, ["a", "b", "a"], budget)
    with pytest.raises(BudgetError):
        ask(oracle, ["c"], budget)
    assert model.received == ["a", "b"]


def test_a_model_that_dies_ends_the_run():
    model = Toy()
    oracle = Oracle(model)
    ask(oracle, ["a"])
    model.answer = None
    with pytest.raises(IncompleteError, match="10 texts in a row"):
        ask(oracle, [str(number) for number in range(20)])
