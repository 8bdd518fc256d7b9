"""Flips that real attacks found on toy models, put to those models and to mended ones."""

import json
import shutil
from pathlib import Path

import pytest

import lexaudit
from lexaudit import IncompleteError, InputError
from lexaudit.report.store.folder import write_report
from tests.attack.toy import WEIGHTS, Toy, toy_options
from tests.models.loopback import completion, serve
from tests.report.samples import flipped, make_report

TESTS = Path(__file__).parents[1]
MENDED = WEIGHTS | {"fine": 1.0, "poor": -1.0}
ROWS = [("good film", "positive"), ("bad film", "negative"), ("good movie", "positive")]


def scoring(weights, names=("negative", "positive")):
    """The toy as a function. With no names, it gives a list of scores."""

    def predict(texts):
        scores = [list(Toy(weights).answer(text).probabilities.values()) for text in texts]
        return [dict(zip(names, one, strict=True)) for one in scores] if names else scores

    return predict


def outcomes(replay):
    return [one.outcome for one in replay.flips]


@pytest.fixture(scope="module")
def attack(toy_teacher):
    def run(model, rows=ROWS, **options):
        report = lexaudit.attack(model, rows, **toy_options(toy_teacher) | options)
        assert report.attack.flip_rate.count
        return report

    return run


@pytest.fixture(scope="module")
def found(attack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("found")
    attack(Toy(), out=folder)
    return folder


@pytest.fixture
def table(tmp_path):
    def write(*lines, header="text,adversarial,label"):
        (tmp_path / "flips.csv").write_text("\n".join([header, *lines]))
        return tmp_path / "flips.csv"

    return write


def test_the_attacked_model_fails_and_a_mended_one_passes(found):
    assert outcomes(lexaudit.replay(Toy(), found)) == ["still flips"] * 3
    mended = lexaudit.replay(Toy(MENDED), found)
    assert (mended.exit_code, outcomes(mended)) == (0, ["fixed"] * 3)


def test_an_original_that_is_now_wrong_fails_unless_it_is_tolerated(found):
    model = Toy(MENDED | {"bad": 2.0})
    replay = lexaudit.replay(model, found)
    assert (replay.exit_code, outcomes(replay)) == (1, ["fixed", "now wrong", "fixed"])
    codes = [lexaudit.replay(model, found, tolerance=one).exit_code for one in (0.33, 1 / 3)]
    assert codes == [1, 0]


def test_each_distinct_text_of_all_sources_is_asked_once(found, tmp_path):
    lone = shutil.copy(found / "examples.jsonl", tmp_path / "kept.jsonl")
    old = TESTS / "api/stored/run-v1"
    sources = [found, found / "report.json", lone, old, lexaudit.read_report(found)]
    replay = lexaudit.replay(model := Toy(), sources)
    assert len(model.received) == len(set(model.received)) == replay.queries == 6
    assert len(replay.flips) == 3


@pytest.mark.parametrize("alone", [False, True])
def test_a_report_of_version_1_gives_every_method_s_counted_flips(alone, tmp_path):
    source = TESTS / "report/version_1"
    source = shutil.copy(source / "examples.jsonl", tmp_path) if alone else source
    replay = lexaudit.replay(scoring(WEIGHTS, ("neg", "pos")), source)
    edited = [one.flip.adversarial[-12:] for one in replay.flips]
    assert edited == [", and short.", " affordable.", "e on Monday."]


def test_marks_and_doubts_choose_the_flips():
    kinds = {
        "counted": {"chance": 0.6},
        "rejected": {},
        "doubtful": {"chance": 0.4},
        "accepted": {"kept": False},
        "changed": {"kept": False},
    }
    rows = [
        flipped(at, f"good {name}", "good", "fine", **fields)
        for at, (name, fields) in enumerate(kinds.items())
    ]
    marks = [{"index": 1, "verdict": "reject"}, {"index": 3, "verdict": "accept"}]
    unreviewed, reviewed = make_report([rows[1]]), lexaudit.review(make_report(rows), marks)

    def replayed(**options):
        replay = lexaudit.replay(Toy(), [unreviewed, reviewed], **options)
        return {one.flip.text[5:] for one in replay.flips}, replay.rejected, replay.doubtful

    assert replayed() == ({"counted", "accepted"}, 1, 1)
    assert replayed(doubtful=True) == ({"counted", "accepted", "doubtful"}, 1, 0)
    with pytest.raises(IncompleteError, match=r"no flip to replay.*--doubtful"):
        lexaudit.replay(Toy(), lexaudit.review(make_report(rows[1:3]), marks[:1]))


def test_a_text_that_cannot_be_asked_is_no_pass(found):
    def model(texts):
        assert "poor film" not in texts
        return scoring(MENDED)(texts)

    replay = lexaudit.replay(model, found, tolerance=0.9)
    assert (replay.exit_code, outcomes(replay)) == (3, ["fixed", "unanswered", "fixed"])


def test_a_constant_model_fixes_nothing(table, tmp_path):
    flips, saved = table("good film,fine film,positive"), tmp_path / "fixed.jsonl"
    replay = lexaudit.replay(lambda texts: ["positive"] * len(texts), flips, save_fixed=saved)
    assert (replay.exit_code, saved.exists()) == (3, False)
    working = lexaudit.replay(lambda texts: ["neg" if "hate" in t else "pos" for t in texts], flips)
    assert working.exit_code == 0


@pytest.mark.parametrize(
    "model", [scoring(MENDED, ("ham", "spam")), lambda texts: ["ham", "spam"] * (len(texts) // 2)]
)
def test_other_classes_are_refused_by_name(model, found):
    with pytest.raises(InputError, match=r"\(ham, spam\) are not .* \(negative, positive\)"):
        lexaudit.replay(model, found)


def test_renamed_classes_can_be_mapped(found):
    names = {"negative": "down", "positive": "up"}
    assert lexaudit.replay(scoring(MENDED, ("down", "up")), found, label_map=names).exit_code == 0


def test_a_bare_number_is_never_taken_for_a_place(table):
    flips = table("good film,fine film,0", "bad film,poor film,1")
    assert outcomes(lexaudit.replay(lambda texts: [1] * len(texts), flips))[0] == "now wrong"


@pytest.mark.parametrize("column", ["target", "flags", "labels", "edit", "flipped_to", "flag_at"])
def test_the_other_columns_of_a_table_change_nothing(table, column):
    flips = table(
        "good film,fine film,positive,positive", header=f"text,adversarial,label,{column}"
    )
    assert outcomes(lexaudit.replay(Toy(), flips)) == ["still flips"]


def test_a_mistyped_label_is_named_and_not_called_wrong(table):
    def bare(texts):
        return [Toy().answer(text).label for text in texts]

    flips = table("good film,fine film,postive", "bad film,poor film,negative")
    for model in (bare, Toy()):
        with pytest.raises(InputError, match="postive"):
            lexaudit.replay(model, flips)


def test_the_report_s_labels_hold_but_hide_no_other_classes(attack):
    rows = [(text, label[0]) for text, label in ROWS]
    names = {"labels": "negative,positive", "label_map": {"n": "negative", "p": "positive"}}
    report = attack(scoring(WEIGHTS, None), rows, **names)
    assert lexaudit.replay(scoring(MENDED, None), report).exit_code == 0
    other = Toy(MENDED)
    other.labels = ("ham", "spam")
    with pytest.raises(InputError, match=r"\(ham, spam\) are not"):
        lexaudit.replay(other, report)


def test_the_report_s_threshold_holds_unless_another_is_given(attack, tmp_path):
    # `fine film` scores 0.73: it is the likeliest class, and yet slips under the threshold.
    model, folder = scoring(MENDED), tmp_path / "report"
    attack(model, ROWS[:2], flag_at={"positive": 0.8}, out=folder)
    assert outcomes(lexaudit.replay(model, folder)) == ["still flips"]
    saved = tmp_path / "fixed.jsonl"
    assert lexaudit.replay(model, folder, flag_at=0.7, save_fixed=saved).exit_code == 0
    assert lexaudit.replay(model, saved).thresholds == {"positive": 0.7}
    renamed = lexaudit.replay(scoring(MENDED, ("down", "up")), saved, label_map={"positive": "up"})
    assert (renamed.thresholds, renamed.exit_code) == ({"up": 0.7}, 0)
    with pytest.raises(InputError, match=r"different --flag-at for 'positive' \(0.8 and 0.7\)"):
        lexaudit.replay(model, [folder, table_with_another_text(saved)])
    with pytest.raises(InputError, match=r"a threshold .* does not hold"):
        lexaudit.replay(model, shutil.copy(folder / "examples.jsonl", tmp_path))


def table_with_another_text(path):
    path.write_text(path.read_text().replace("film", "movie"))
    return path


def two_flags(weights):
    def predict(texts):
        scores = [Toy(weights).answer(text).probabilities["positive"] for text in texts]
        return [
            {"praise": one, "cinema": 0.9 if "film" in text else 0.2}
            for text, one in zip(texts, scores, strict=True)
        ]

    return predict


def test_of_several_flags_only_the_watched_ones_are_judged(attack, table):
    report = attack(two_flags(WEIGHTS), ["good film", "bad movie"], flag_at={"praise": 0.5})
    assert lexaudit.replay(two_flags(WEIGHTS), report).counts["still flips"] == 2
    assert lexaudit.replay(two_flags(MENDED), report, flag_at=0.5).counts["fixed"] == 2
    flips = table("good film,good movie,praise+cinema", "bad movie,poor movie,none")
    replay = lexaudit.replay(two_flags(MENDED), flips, flag_at=0.5)
    assert outcomes(replay) == ["still flips", "fixed"]


def test_with_a_target_only_a_flip_to_it_fails():
    report = make_report([flipped(0, "good", "good", "fine")], settings={"target": "NEG"})

    def model(after):
        return lambda texts: ["pos" if text == "good" else after for text in texts]

    assert [lexaudit.replay(model(one), report).exit_code for one in ("neg", "mixed")] == [1, 0]


def test_a_pair_is_sent_in_its_own_order(attack, tmp_path):
    rows = [(("the", text), label) for text, label in ROWS]
    attack(Toy(), rows, edit="pair", pair_column="text_pair", out=tmp_path / "report")
    lone = shutil.copy(tmp_path / "report/examples.jsonl", tmp_path)
    for source, options in ((tmp_path / "report", {}), (lone, {"edit": "pair"})):
        lexaudit.replay(model := Toy(), source, **options)
        assert ("the", "fine film") in model.received
    with pytest.raises(InputError, match="which field was edited"):
        lexaudit.replay(Toy(), lone)


def test_a_prompted_model_s_refusal_is_no_fix(found, tmp_path):
    def chat(body):
        text = body["messages"][-1]["content"]
        return completion("I cannot say." if "poor" in text else Toy(MENDED).answer(text).label)

    (prompt := tmp_path / "prompt.txt").write_text("Is it negative or positive? {{text}}")
    with serve(chat) as (url, requests):
        options = {"prompt": prompt, "labels": "negative,positive", "model_name": "toy"}
        replay = lexaudit.replay(f"{url}/v1/chat/completions", found, **options)
    assert (replay.exit_code, replay.counts["fixed"], len(requests)) == (3, 2, 6)


def test_a_saved_file_grows_and_never_loses_a_flip(found, tmp_path):
    saved = tmp_path / "flips.jsonl"
    lexaudit.replay(Toy(WEIGHTS | {"poor": -1.0}), found, save_fixed=saved)
    assert json.loads(first := saved.read_text()) == {
        "schema_version": 1,
        "text": "bad film",
        "adversarial": "poor film",
        "label": "negative",
        "flipped_to": "positive",
    }
    for model in (Toy(WEIGHTS | {"fine": 1.0}), Toy(MENDED)):
        lexaudit.replay(model, [found, saved], save_fixed=saved)
    assert saved.read_text().startswith(first)
    assert len(saved.read_text().splitlines()) == 3
    assert [lexaudit.replay(one, saved).exit_code for one in (Toy(MENDED), Toy())] == [0, 1]
    with pytest.raises(InputError, match="--save-fixed"):
        lexaudit.replay(Toy(), found, save_fixed=found / "examples.jsonl")


@pytest.mark.parametrize(
    ("lines", "header", "message"),
    [
        (["a,positive"], "text,label", "no column 'adversarial'"),
        (["a,b,positive", "c,,positive"], "text,adversarial,label", "Row 2 .* has no adversarial"),
        (["a,b,positive", "a,c,negative"], "text,adversarial,label", "no model could pass"),
        (["a,a,positive"], "text,adversarial,label", "could never flip"),
        (["a,b,positive,2"], "text,adversarial,label,schema_version", "this version"),
        (["a,b,positive,flipped,false"], "text,adversarial,label,outcome,meaning_kept", "original"),
    ],
)
def test_an_unusable_table_is_refused(table, lines, header, message):
    with pytest.raises(InputError, match=message):
        lexaudit.replay(Toy(), table(*lines, header=header))


def test_the_command_takes_several_sources_and_shows_what_failed(cli, found, table, tmp_path):
    (tmp_path / "model.py").write_text(
        "predict = lambda ts: ['good' in t and 'pos' or 'neg' for t in ts]"
    )
    model = f"{tmp_path}/model.py:predict"
    result = cli("replay", model, "--flips", found, table("so good,so g\u043eod,pos"))
    assert result.returncode == 1
    assert "Of 4 flips, 3 failed" in result.stdout
    assert "[good -> fine] film" in result.stdout
    assert "so [good -> g<U+043E>od]" in result.stdout
    printed = cli("replay", model, "--flips", found, "--format", "json").stdout
    assert lexaudit.Replay.model_validate_json(printed).counts["fixed"] == 1
    write_report(make_report([], attack=None), tmp_path)
    assert "a scan alone" in cli("replay", model, "--flips", tmp_path).stderr
