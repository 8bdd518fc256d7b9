"""The word-score attack on the GloVe students."""

from collections.abc import Iterator
from itertools import product

from benchmarks.students import OF_THE_PAPER, training_seconds
from benchmarks.transfer.lab import Lab, Result, table

ROWS, CHECKED, SWEPT = 1000, 50, 300
POLITICS = {"newsgroups-6": "politics", "newsgroups-20": "talk.politics.misc"}


def speed(lab: Lab) -> Iterator[str]:
    """CPU time for an IMDB review"""
    # This section comes first, so that the run starts with no neighbours remembered.
    result = lab.attack("imdb", ROWS)
    after = result.seconds_after_profile / result.raw.total
    one_query = lab.accuracy("imdb").seconds_a_row
    yield table(
        ["Measure", "Ours", "Paper"],
        [
            ["After the profile, no meaning check", f"{after * 1000:.0f} ms", "7 s"],
            ["The same, in predictions of the student", f"{after / one_query:.0f}", ""],
            [
                "The whole run, with loading the teacher and the profile",
                f"{result.seconds / result.raw.total * 1000:.0f} ms",
                "",
            ],
        ],
    )


def accuracies(lab: Lab) -> Iterator[str]:
    """Students"""
    paper = {"news-bert-base": "92%", "news-bert": "92%", "news-bert-fast": "70%"}
    lines = [
        [
            f"`{name}`",
            lab.accuracy(name, 200 if name.endswith("-base") else 2000).rate,
            paper.get(name, ""),
            training_seconds(name, lab.data_folder),
        ]
        for name in OF_THE_PAPER
    ]
    yield table(["Student", "Test accuracy", "Paper", "CPU s to train"], lines)


def both_ways(lab: Lab) -> Iterator[str]:
    """Word scores, two classes (g_w 20, th 0.2, q 1,000)"""
    paper = {"imdb": "95%", "imdb-dropout": "96.7%", "news": "80%", "news-dropout": "76.9%"}
    lines = []
    for name, figure in paper.items():
        result = lab.attack(name, ROWS)
        lines.append(
            [f"`{name}`", figure, result.raw, *result.by_direction, lab.kept(result, CHECKED)]
        )
    header = ["Student", "Paper", "Raw", "From negative or fake", "From positive or real"]
    yield table([*header, "Meaning kept"], lines)


def sweeps(lab: Lab) -> Iterator[str]:
    """g_w and th on the `news` student, by direction (raw rates)"""
    lines = []
    for count, threshold in product((5, 10, 20, 50), (0.2, 0.5, 1.0)):
        result = lab.attack("news", SWEPT, neighbours=count, threshold=threshold)
        lines.append([count, f"{threshold:g}", *result.by_direction, f"{result.replaced:.2f}"])
    yield table(["g_w", "th", "Fake to real", "Real to fake", "Words replaced"], lines)


def queries(lab: Lab) -> Iterator[str]:
    """The number of profile queries (raw rates)"""
    lines = []
    for count in (100, 300, 1000, 3000, 20_000):
        results = [lab.attack(name, SWEPT, profile_queries=count) for name in ("news", "imdb")]
        profile = results[0].profile
        lines.append(
            [
                f"{count:,}",
                results[0].raw,
                profile.sum_agreement,
                f"{profile.shadow_correlation:.2f}",
                results[1].raw,
            ]
        )
    yield table(["q", "`news`", "Sum of scores agrees", "Shadow's r", "`imdb`"], lines)


def why_fake_news_differs(lab: Lab) -> Iterator[str]:
    """The same attack on other students"""
    lines = []
    for name in ("news-raw", "news", "news-long", "celebrity", "imdb"):
        result = lab.attack(name, ROWS)
        correlation = f"{result.profile.shadow_correlation:.2f}"
        lines.append([f"`{name}`", lab.accuracy(name).rate, correlation, result.raw])
    yield table(["Student", "Test accuracy", "Shadow's r", "Raw"], lines)


def from_politics(lab: Lab, name: str, neighbours: int = 20) -> dict[str, Result]:
    """By target, the attack on 100 political posts."""
    source = POLITICS[name]
    return {
        target: lab.attack(name, 100, source, target=target, threshold=0.5, neighbours=neighbours)
        for target in lab.model(name).labels
        if target != source
    }


def newsgroups(lab: Lab) -> Iterator[str]:
    """20 Newsgroups: 100 political posts, aimed at each other class (th 0.5, q 1,000)"""
    for name in POLITICS:
        wider = from_politics(lab, name, 50)
        lines = [
            [target, one.raw, f"{one.replaced:.2f}", wider[target].raw]
            for target, one in from_politics(lab, name).items()
        ]
        yield table([f"Target, `{name}`", "Raw, g_w 20", "Words replaced", "Raw, g_w 50"], lines)


def agreement(lab: Lab) -> Iterator[str]:
    """How often the sum of a text's word scores names the student's answer"""
    counts = 1000, 20_000
    lines = [
        [
            f"`{name}`",
            *(lab.attack(name, SWEPT, profile_queries=q).profile.sum_agreement for q in counts),
        ]
        for name in ("news", *POLITICS)
    ]
    yield table(["Student", *(f"q {count:,}" for count in counts)], lines)


def latched_on(lab: Lab) -> Iterator[str]:
    """What the `news-raw` student has latched on to"""
    profile = lab.attack("news-raw", ROWS).profile
    lines = [
        [label, ", ".join(f"{word} {score:.1f}" for word, score in words[:8])]
        for label, words in profile.top_words.items()
    ]
    yield table(["Class", "Highest-scoring words"], lines)
    ranked = [word for word, _ in profile.top_words["real"]]
    place = f"number {ranked.index('reuters') + 1}" if "reuters" in ranked else "NOT"
    yield f'"reuters" is {place} among the {len(ranked)} words that the report shows for `real`.'
