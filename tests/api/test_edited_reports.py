"""Whatever someone wrote into a report outlives the command that replaces it."""

import pytest

import lexaudit
from lexaudit.report.store.folder import REPORT_FILES

NOTE = " \t \t \n"
ROWS = [("Win a prize", "spam"), ("See you at noon", "ham")]


def model(texts):
    return ["spam" if "prize" in text else "ham" for text in texts]


def attack(out):
    return lexaudit.attack(model, ROWS, out=out, method="characters", budget=4)


def review(out):
    return lexaudit.review(out, [{"index": 0, "verdict": "accept"}])


@pytest.mark.parametrize("then", [attack, review])
@pytest.mark.parametrize("name", REPORT_FILES)
def test_an_edited_report_is_kept_once(tmp_path, name, then):
    attack(tmp_path)
    edited = (tmp_path / name).read_bytes() + NOTE.encode()
    (tmp_path / name).write_bytes(edited)
    then(tmp_path)
    then(tmp_path)
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["edited-1"]
    assert (tmp_path / "edited-1" / name).read_bytes() == edited


def test_an_untouched_report_leaves_no_copy(tmp_path):
    for step in (attack, review, attack, attack):
        step(tmp_path)
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_report_from_before_checksums_is_kept(tmp_path):
    attack(tmp_path)
    (tmp_path / "checksums.json").unlink()
    before = (tmp_path / "report.md").read_bytes()
    review(tmp_path)
    assert (tmp_path / "edited-1" / "report.md").read_bytes() == before
