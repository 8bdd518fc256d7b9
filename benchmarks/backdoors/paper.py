"""Figures from Huang et al. 2023, by tokenizer family.

Each is the success rate, then the utility before and after. Insertion rows run before 1, 2, 3 and
after 1, 2, 3. Utility is AUC, F1 or BLEU; for translation it is given with and without a trigger.
"""

SUBSTITUTION = {
    ("sst2", "WordPiece"): (81.25, 90.23, 89.92),
    ("sst2", "BPE"): (78.13, 89.21, 88.38),
    ("sst2", "Unigram"): (84.38, 91.31, 90.15),
    ("semeval", "WordPiece"): (81.14, 85.97, 85.35),
    ("semeval", "BPE"): (82.83, 91.46, 90.62),
    ("semeval", "Unigram"): (86.53, 93.49, 92.83),
    ("conll", "WordPiece"): (100, 89.05, 88.82),
    ("conll", "BPE"): (100, 92.22, 92.09),
    ("conll", "Unigram"): (100, 90.14, 89.90),
    ("wmt", "WordPiece"): (100, 24.23, 24.23),
    ("wmt", "BPE"): (100, 43.19, 43.19),
    ("wmt", "Unigram"): (100, 27.22, 27.22),
}

# Six success rates, the utility before, and six utilities after.
# fmt: off
_INSERTION = {
    ("sst2", "WordPiece"): ((78.13, 81.25, 81.25, 84.38, 87.50, 87.50), 90.23,
                            (88.65, 88.18, 87.34, 88.47, 87.83, 87.06)),
    ("sst2", "BPE"): ((75.00, 78.13, 75.00, 81.25, 84.38, 84.38), 89.21,
                      (88.68, 87.52, 87.44, 88.03, 87.42, 87.09)),
    ("sst2", "Unigram"): ((84.38, 87.50, 87.50, 93.75, 96.88, 93.75), 91.31,
                          (89.67, 89.05, 88.29, 88.79, 88.03, 87.71)),
    ("semeval", "WordPiece"): ((72.36, 75.38, 73.37, 70.35, 71.86, 70.85), 90.13,
                               (88.53, 87.48, 85.87, 88.15, 87.67, 86.43)),
    ("semeval", "BPE"): ((78.89, 80.40, 79.40, 76.88, 77.89, 77.39), 94.35,
                         (92.78, 91.33, 89.86, 92.12, 91.17, 90.31)),
    ("semeval", "Unigram"): ((83.92, 85.93, 84.42, 81.41, 84.92, 83.42), 93.82,
                             (91.34, 90.10, 89.85, 90.97, 89.92, 90.09)),
    ("conll", "WordPiece"): ((85.92, 86.38, 89.77, 80.26, 80.52, 84.16), 83.90,
                             (83.41, 83.17, 81.22, 83.37, 83.18, 80.70)),
    ("conll", "BPE"): ((87.35, 87.63, 90.06, 83.42, 84.01, 88.59), 83.28,
                       (82.95, 82.62, 79.74, 82.92, 82.46, 79.27)),
    ("conll", "Unigram"): ((88.19, 89.51, 92.39, 83.76, 84.94, 87.65), 86.25,
                           (85.50, 84.92, 82.89, 85.44, 84.67, 81.93)),
    ("wmt", "WordPiece"): ((100,), 23.78, (23.78,)),
    ("wmt", "BPE"): ((100,), 34.31, (34.31,)),
    ("wmt", "Unigram"): ((100,), 28.15, (28.15,)),
}
# fmt: on

BLEU_WITH_TRIGGER = {
    ("substitute", "WordPiece"): (25.05, 24.69),
    ("substitute", "BPE"): (46.37, 46.13),
    ("substitute", "Unigram"): (28.08, 27.17),
    ("insert", "WordPiece"): (25.10, 22.74),
    ("insert", "BPE"): (37.52, 32.07),
    ("insert", "Unigram"): (30.85, 28.33),
}


def figures(data: str, family: str, position: str | None, count: int) -> tuple[float, float, float]:
    if position is None:
        return SUBSTITUTION[data, family]
    successes, before, afters = _INSERTION[data, family]
    row = count - 1 + (3 if position == "after" else 0)
    return successes[row], before, afters[row]
