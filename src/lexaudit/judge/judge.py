"""The one judge of every method's flips. It needs the texts and the edits, and never the model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp
from pathlib import PurePath

from lexaudit.core.attack_records import Flip, Judgement, JudgeSummary, LlmTrial, Source, Threat
from lexaudit.core.edits import sort_of
from lexaudit.judge.entailment import Entailment
from lexaudit.judge.llm import Llm
from lexaudit.judge.llm_reader import ask_if_real, try_out
from lexaudit.judge.options import DEFAULT_FLUENCY_MODEL, JudgeOptions
from lexaudit.judge.rating.rater import RATING_VERSION, Rater, Rating
from lexaudit.lexicon.sentences import edited_passages
from lexaudit.models.classifier import Spread, run_here
from lexaudit.models.helpers.handle import HelperHandle
from lexaudit.models.helpers.masked_lm import load_masked_lm

# Only a person's mark or a rule of the user's makes a flip certain.
_SUREST = 0.995
_LONGEST_SENT_WHOLE = 1000


@dataclass(frozen=True)
class JudgeTools:
    """The user's options, and the public models that they name. Each loads on first use."""

    options: JudgeOptions
    device: str | None = None
    llm: Llm | None = None
    spread: Spread = run_here
    """Where the helper models run."""

    @cached_property
    def entailment(self) -> Entailment | None:
        """None if the meaning check is off."""
        model = self.options.meaning_model
        return Entailment(os.fspath(model), self.device, self.spread) if model else None

    @property
    def language_model(self) -> HelperHandle:
        """The masked language model that helps to rate how an edit reads."""
        name = os.fspath(self.options.fluency_model)
        is_default = name == DEFAULT_FLUENCY_MODEL
        return HelperHandle(load_masked_lm, name, is_default, self.device, self.spread)


class Judge:
    """Gives each flip a chance of being real, with its source and its reason."""

    def __init__(self, tools: JudgeTools, texts: Sequence[str], threat: Threat) -> None:
        """`texts` are the run's rows, which tell what kind of text this is."""
        self._tools, self._texts, self._threat = tools, texts, threat
        self._bar = tools.options.naturalness
        self._estimates = self._bar is None and tools.entailment is not None
        self._known: dict[tuple[str, str | None], Judgement] = {}

    @cached_property
    def rater(self) -> Rater:
        return Rater(self._texts, self._tools.language_model, self._tools.entailment)

    @cached_property
    def _llm_trial(self) -> LlmTrial | None:
        llm = self._tools.llm
        return try_out(llm, self._threat) if llm and self._estimates else None

    def summary(self) -> JudgeSummary:
        if not self._estimates:
            return JudgeSummary(threat=self._threat)
        options, (run_spread, sort_spread) = self._tools.options, self.rater.doubt
        names = [RATING_VERSION, options.meaning_model, options.fluency_model]
        if self._llm_trial and self._llm_trial.yes_weight:
            names.append(options.llm_model or "a chat endpoint")
        return JudgeSummary(
            threat=self._threat,
            rating=", ".join(PurePath(str(name)).name for name in names),
            kind_of_text=self.rater.kind_of_text,
            run_spread=run_spread,
            sort_spread=sort_spread,
            llm_trial=self._llm_trial,
        )

    def remember(self, text: str, edited: str, judgement: Judgement) -> None:
        """Take an earlier run's judgement of this edit, rather than ask for one again."""
        self._known[text, edited] = judgement

    def judge(self, flips: Sequence[tuple[str, Flip]]) -> list[Flip]:
        """Each flip, given with its row's text, as it is once judged."""
        judged = [flip for _, flip in flips]
        for threat in ("everyday", "adversary"):
            places = [at for at, flip in enumerate(judged) if self._threat_of(flip) == threat]
            some = [flips[at] for at in places]
            for at, flip in zip(places, self._judge_under(threat, some), strict=True):
                judged[at] = flip
        return judged

    def _threat_of(self, flip: Flip) -> Threat:
        """Nobody sets out to get their own text flagged."""
        return "everyday" if flip.false_alarms and not flip.evaded else self._threat

    def _judge_under(self, threat: Threat, flips: Sequence[tuple[str, Flip]]) -> list[Flip]:
        if not flips or (self._bar is None and not self._estimates):
            reason = "no flip was judged, as --meaning-model is none"
            return [_with(flip, None, 1.0, "unchecked", reason) for _, flip in flips]
        ratings = self.rater.rate([(text, flip.edits) for text, flip in flips], threat)
        if self._bar is not None:
            return [self._at_bar(flip, one) for (_, flip), one in zip(flips, ratings, strict=True)]
        judged = []
        for (text, flip), rating, says_real in zip(
            flips, ratings, self._ask_llm(flips, threat), strict=True
        ):
            if known := self._known.get((text, flip.adversarial)):
                judged.append(_with(flip, rating, known.chance, known.source, known.reason))
            else:
                judged.append(self._weighed(flip, rating, says_real))
        return judged

    def _at_bar(self, flip: Flip, rating: Rating) -> Flip:
        counts = rating.meaning_kept is not False and rating.chance >= (self._bar or 0.0)
        return _with(flip, rating, float(counts), "naturalness", rating.reason)

    def _weighed(self, flip: Flip, rating: Rating, says_real: bool | None) -> Flip:
        chance, trial = _short_of_certain(rating.chance), self._llm_trial
        if says_real is None or trial is None:
            return _with(flip, rating, chance, "rating", rating.reason)
        odds = chance / (1 - chance) * exp(trial.yes_weight if says_real else trial.no_weight)
        reason = (
            f"the chat endpoint says {'yes' if says_real else 'no'}; the rating: {rating.reason}"
        )
        return _with(flip, rating, _short_of_certain(odds / (1 + odds)), "llm", reason)

    def _ask_llm(self, flips: Sequence[tuple[str, Flip]], threat: Threat) -> list[bool | None]:
        """An endpoint that earned no weight is sent none of the user's texts to judge."""
        llm, trial = self._tools.llm, self._llm_trial
        if not (llm and trial and trial.yes_weight):
            return [None] * len(flips)
        new = {
            (text, flip.adversarial): _edited_part(text, flip)
            for text, flip in flips
            if (text, flip.adversarial) not in self._known
        }
        replies = dict(zip(new, ask_if_real(llm, [*new.values()], threat), strict=True))
        return [replies.get((text, flip.adversarial)) for text, flip in flips]


def _edited_part(text: str, flip: Flip) -> tuple[str, str]:
    """The whole of a short text, and of a long one the sentences that changed."""
    if len(text) < _LONGEST_SENT_WHOLE:
        return text, flip.adversarial or ""
    before, after = zip(*edited_passages(text, flip.edits), strict=True)
    return " … ".join(before), " … ".join(after)


def _short_of_certain(chance: float) -> float:
    return round(min(max(chance, 1 - _SUREST), _SUREST), 3)


def _with(flip: Flip, rating: Rating | None, chance: float, source: Source, reason: str) -> Flip:
    judgement = Judgement(chance=chance, source=source, reason=reason, sort=sort_of(flip.edits))
    kept = rating.meaning_kept if rating else None
    fields = {
        "judgement": judgement,
        "chance": chance,
        "meaning_kept": kept,
        "naturalness": round(rating.chance, 3) if rating else None,
        "doubtful": chance <= 0.5 and kept is not False,
    }
    return flip.model_copy(update=fields)
