"""How many texts a run may send, said before it starts, and how many it did."""

from collections.abc import Collection

from lexaudit.attack.methods.contract import Method
from lexaudit.attack.probes import noise, reaction, window
from lexaudit.attack.profile.words import CHECKED_WORDS
from lexaudit.attack.runner.profiler import PROFILE, Profiler
from lexaudit.core.attack_records import Queries
from lexaudit.core.progress import say
from lexaudit.models.classifier import Classifier
from lexaudit.models.oracle import CHECKS, Oracle


def announce(
    model: Classifier,
    methods: Collection[type[Method]],
    profiler: Profiler,
    rows: int,
    budget: int,
    resume_checks: int,
) -> None:
    each = min(budget, 1 + sum(kind.queries_wanted for kind in methods))
    checks = reaction.MOST_QUERIES + window.MOST_QUERIES * (not model.tells_window)
    if not model.hash_covers_weights:
        rounds = noise.MOST_CONFIRMATIONS if model.prompted else 1
        checks += CHECKED_WORDS * bool(profiler.saved)
        checks += rows * (each + rounds * (1 + len(methods)))
    checks += rows * any(kind.edits_characters for kind in methods)
    searching = profiler.queries + rows * each
    requests = searching + checks + resume_checks
    say(
        f"At most {searching:,} queries: {profiler.queries:,} for the profile and "
        f"{each} for each of {rows:,} rows. At most {checks:,} more check the model's answers, "
        "though most runs need few of those."
        + f" Each is one request: at most {requests:,} in all, retries apart."
        * model.prompted
    )


def count_queries(oracle: Oracle) -> Queries:
    paid, received = oracle.paid, oracle.received
    return Queries(
        profile=paid[PROFILE],
        examples=paid.total() - paid[PROFILE] - paid[CHECKS],
        checks=paid[CHECKS],
        retried=received - paid.total(),
        total=received,
        unanswered=oracle.unanswered,
        input_tokens=oracle.tokens[0],
        output_tokens=oracle.tokens[1],
    )
