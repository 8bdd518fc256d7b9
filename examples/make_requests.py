"""Write train.csv and test.csv: invented requests to a shop, enough to train and harden on."""

import csv
import random
from itertools import product
from pathlib import Path

REQUESTS = {
    "cancel": ("I want to cancel {}", "Please stop {}", "I no longer need {}"),
    "track": ("When will {} arrive", "I want to track {}", "Why is {} late"),
    "repair": ("Can you fix {}", "{} is broken", "I have a problem with {}"),
    "refund": ("I want to return {}", "Please refund {}", "Can you take back {}"),
    "change": ("I need to change {}", "Can you swap {}", "{} is too small"),
    "buy": ("I want to buy {}", "What is the price of {}", "Is {} still available"),
}
KINDS = ("new", "blue", "big", "cheap", "second", "wooden")
THINGS = ("lamp", "chair", "table", "clock", "shelf", "desk", "mirror", "bed", "sofa")
TEST_ROWS = 450


def sentence(form: str, kind: str, thing: str) -> str:
    text = form.format(f"the {kind} {thing}")
    asks = form.startswith(("When", "Why", "Can", "What", "Is"))
    return text[0].upper() + text[1:] + ("?" if asks else ".")


rows = [
    (sentence(*parts), label)
    for label, forms in REQUESTS.items()
    for parts in product(forms, KINDS, THINGS)
]
random.Random(0).shuffle(rows)
for name, part in (("test.csv", rows[:TEST_ROWS]), ("train.csv", rows[TEST_ROWS:])):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *part])
