"""What the default judge says of one edit."""

from lexaudit.core.attack_records import Flip
from lexaudit.core.edits import apply_edits
from lexaudit.judge.judge import Judge, JudgeTools
from lexaudit.judge.options import JudgeOptions


def keeps_the_meaning(text, edit):
    judge = Judge(JudgeTools(JudgeOptions()), [text], "everyday")
    (flip,) = judge.judge([(text, Flip(adversarial=apply_edits(text, [edit]), edits=(edit,)))])
    assert flip.meaning_kept is not None
    return flip.meaning_kept
