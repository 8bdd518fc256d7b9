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


def main():
    textattack = import_textattack()
    import numpy as np
    from textattack.constraints.pre_transformation import RepeatModification, StopwordModification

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
        attack = textattack.Attack(
            textattack.goal_functions.UntargetedClassification(
                Parent(), query_budget=job["budget"] or float("inf")
            ),
            [RepeatModification(), StopwordModification()],
            swap,
            textattack.search_methods.GreedyWordSwapWIR(job["order"]),
        )
        started = time.process_time()
        result = attack.attack(job["text"], job["label"])
        flipped = isinstance(result, textattack.attack_results.SuccessfulAttackResult)
        send(
            attacked=not isinstance(result, textattack.attack_results.SkippedAttackResult),
            adversarial=result.perturbed_result.attacked_text.text if flipped else None,
            cpu=time.process_time() - started,
        )


if __name__ == "__main__":
    main()
