import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import IncompleteError
from lexaudit.models.load import load_classifier
from lexaudit.models.oracle import Budget, BudgetError, Failure, Oracle, Query
from lexaudit.models.outputs.answers import AnswerReader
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


@pytest.mark.parametrize("count", [1, 500])
def test_a_model_that_dies_ends_the_run(count):
    model = Toy()
    oracle = Oracle(model)
    ask(oracle, ["a"])
    model.answer = None
    with pytest.raises(IncompleteError, match="even one that it answered before"):
        ask(oracle, [str(number) for number in range(count)])
    assert len(model.received) < 50
    del model.answer
    assert ask(oracle, ["0"]) == [model.answer("0")]


def refusing(refuses, batches):
    def predict(texts):
        batches.append(texts)
        if refuses(texts):
            raise RuntimeError("refused")
        return ["fine"] * len(texts)

    return load_classifier(predict)


@given(st.lists(st.integers(1, 40), unique=True), st.integers(1, 8), st.integers(1, 3))
def test_any_number_of_refused_inputs_cost_only_themselves(lengths, batch_size, concurrency):
    batches, texts = [], ["x" * length for length in {10, *lengths}]
    model = refusing(lambda batch: any(len(text) > 10 for text in batch), batches)
    model.concurrency = concurrency
    oracle = Oracle(model, batch_size)
    ask(oracle, ["x" * 10])
    assert [isinstance(one, Failure) for one in ask(oracle, texts)] == [len(t) > 10 for t in texts]
    assert oracle.received == sum(map(len, batches))


def test_the_shortest_inputs_may_be_the_refused_ones():
    model = refusing(lambda batch: any(len(text) < 15 for text in batch), [])
    replies = ask(Oracle(model), ["x" * length for length in range(20)])
    assert [isinstance(one, Failure) for one in replies] == [True] * 15 + [False] * 5


@pytest.mark.parametrize("limit", [1, 5, 16])
def test_a_limit_on_batches_is_learned(limit):
    batches, texts = [], [f"{number:04}" for number in range(640)]
    replies = ask(Oracle(refusing(lambda batch: len(batch) > limit, batches)), texts)
    assert not any(isinstance(one, Failure) for one in replies)
    assert sum(map(len, batches)) < 640 + 64
    assert limit / 2 < len(batches[-2]) <= limit


def test_a_passing_fault_is_not_taken_for_a_limit():
    batches = []
    ask(Oracle(refusing(lambda _: len(batches) == 2, batches), 4), list("abcdefghijkl"))
    assert list(map(len, batches)) == [4, 4, 1, 1, 1, 1, 4]


def test_an_error_of_ours_is_not_the_models(monkeypatch):
    monkeypatch.setattr(AnswerReader, "read", lambda *_: {}["a slip"])
    with pytest.raises(KeyError, match="a slip"):
        ask(Oracle(refusing(lambda _: False, [])), ["a"])
