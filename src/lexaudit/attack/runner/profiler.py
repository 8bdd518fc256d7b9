"""Getting the run's profile: measured word by word, or read from an earlier run."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.probes.reaction import Seen
from lexaudit.attack.probes.victim import Victim
from lexaudit.attack.profile.words import CHECKED_WORDS, SavedProfile, read_profile, require_current
from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress
from lexaudit.models.classifier import Input
from lexaudit.models.decision import Answer, Decision, Floats
from lexaudit.models.oracle import CHECKS, Budget, Oracle, Query

PROFILE = "profile"


class Profiler:
    """Serves the first of a run's methods that needs a profile, if any does."""

    def __init__(
        self,
        methods: Iterable[type[Method]],
        rows: int,
        options: AttackOptions,
        model: tuple[str, str | None],
        host: Callable[[str], Input],
    ) -> None:
        """`model` is its name and its hash. `host` makes an input of a bare word."""
        self._file, self._model, self._host = options.profile, model, host
        self.saved = read_profile(Path(options.profile), *model) if options.profile else None
        sizes = ((kind, kind.profile_size(rows)) for kind in methods)
        needy = [one for one in sizes if one[1] is not None]
        self._method = needy[0][0] if needy else None
        usual = needy[0][1] if needy else 0
        wanted = usual if options.profile_queries is None else options.profile_queries
        self.queries = (wanted or 0) if self._method and not self.saved else 0
        self.answers: list[Seen] = []

    def profile(self, context: SearchContext, victim: Victim) -> SavedProfile | None:
        if self._method is None:
            return None
        labels, measure = context.decision.labels, partial(self._measure, victim.oracle)
        if self.saved:
            if self.saved.labels != labels:
                raise InputError(f"{self._file} is for other classes; drop --profile.")
            if victim.may_waver:
                checking = partial(measure, context.decision, Budget(CHECKED_WORDS), CHECKS)
                require_current(self.saved, checking)
            return self.saved
        measuring = partial(measure, context.decision, Budget(self.queries), PROFILE)
        odds = self._method.measure_profile(context, measuring, self.queries)
        return SavedProfile(
            model=self._model[0],
            model_hash=self._model[1],
            labels=labels,
            log_odds={word: tuple(row) for word, row in odds.items()},
        )

    def _measure(
        self, oracle: Oracle, decision: Decision, budget: Budget, payer: str, words: Sequence[str]
    ) -> dict[str, Floats]:
        with progress("Scoring single words", len(words)) as advance:
            queries = [Query(self._host(word), budget, payer) for word in words]
            replies = zip(words, oracle.ask(queries, advance), strict=True)
        answers = {word: reply for word, reply in replies if isinstance(reply, Answer)}
        self.answers += [(self._host(word), answer) for word, answer in answers.items()]
        return {word: decision.log_odds(answer).round(3) for word, answer in answers.items()}
