"""Runs TextAttack in its own environment, and asks the parent process for every prediction.

Both sides of the benchmark thus query the same model through the same code and counter. Messages
are JSON lines on standard input and output.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

channel = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def send(**message):
    print(json.dumps(message), file=channel, flush=True)


def import_textattack():
    """TextAttack downloads data at import and at run time; NLTK_DATA already holds it."""
    import nltk

    nltk.download = lambda *_, **__: True
    os.environ["TA_CACHE_DIR"] = tempfile.mkdtemp()
    Path(os.environ["TA_CACHE_DIR"], "post_install_check_3").touch()
    import textattack

    return textattack


class SearchEndedError(Exception):
    """Carries the flip, or None if the budget ran out."""


def bad_characters(textattack, model, job):
    """The recipe's reorderings and search, with five edits and an untargeted goal.

    As shipped it knows no budget and goes on after a flip, so it is stopped at either. Its
    homoglyphs need a file that the 0.3.11 wheel lacks.
    """

    class Stopping(textattack.goal_functions.UntargetedClassification):
        def get_results(self, texts, check_skip=False):
            results, over = super().get_results(texts, check_skip)
            flips = [one for one in results if one.output != job["label"] and not check_skip]
            if flips or over:
                raise SearchEndedError(flips[0].attacked_text.text if flips else None)
            return results, over

    return textattack.Attack(
        Stopping(model),
        [],
        textattack.transformations.WordSwapReorderings(),
        textattack.search_methods.DifferentialEvolution(popsize=32, maxiter=10, max_perturbs=5),
    )


def build(textattack, model, swap, job):
    from textattack.constraints.pre_transformation import RepeatModification, StopwordModification

    if job["order"] == "BadCharacters":
        return bad_characters(textattack, model, job)
    recipes = textattack.attack_recipes
    published = {"DeepWordBug": recipes.DeepWordBugGao2018, "Pruthi": recipes.Pruthi2019}
    if job["order"] in published:
        return published[job["order"]].build(model)
    return textattack.Attack(
        textattack.goal_functions.UntargetedClassification(model),
        [RepeatModification(), StopwordModification()],
        swap,
        textattack.search_methods.GreedyWordSwapWIR(job["order"]),
    )


def outcome(textattack, attack, job):
    """Whether the row was attacked, and its flip."""
    try:
        result = attack.attack(job["text"], job["label"])
    except SearchEndedError as end:
        return True, end.args[0]
    flipped = isinstance(result, textattack.attack_results.SuccessfulAttackResult)
    return (
        not isinstance(result, textattack.attack_results.SkippedAttackResult),
        result.perturbed_result.attacked_text.text if flipped else None,
    )


def main():
    textattack = import_textattack()
    import numpy as np

    class Parent(textattack.models.wrappers.ModelWrapper):
        model = None

        def __call__(self, texts):
            send(texts=list(texts))
            return np.array(json.loads(sys.stdin.readline()))

    swap = textattack.transformations.WordSwapWordNet()
    swap._get_replacement_words("warm")
    while line := sys.stdin.readline():
        job = json.loads(line)
        textattack.shared.utils.set_seed(job["seed"])
        attack = build(textattack, Parent(), swap, job)
        attack.goal_function.query_budget = job["budget"] or float("inf")
        started = time.process_time()
        attacked, adversarial = outcome(textattack, attack, job)
        send(attacked=attacked, adversarial=adversarial, cpu=time.process_time() - started)


if __name__ == "__main__":
    main()
