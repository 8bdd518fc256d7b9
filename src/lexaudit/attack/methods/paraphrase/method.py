"""`--method paraphrase`: try each row's rewordings, which serve any version of any model."""

from collections.abc import Iterator, Sequence

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, try_each
from lexaudit.attack.methods.paraphrase.prompt import STYLES
from lexaudit.attack.methods.paraphrase.store import Store
from lexaudit.attack.methods.paraphrase.writer import Writer
from lexaudit.attack.methods.rewritten import edits_to
from lexaudit.core.attack_records import Attempt, Curve
from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress, say
from lexaudit.core.wording import count
from lexaudit.lexicon.language import other_languages

_ROWS_KEPT_AT_ONCE = 100


class ParaphraseMethod(Method):
    queries_wanted = 30
    needs_meaning_check = False
    scope = "context"

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        toolkit, texts = context.toolkit, [*dict.fromkeys(context.whole_texts)]
        self._store, self._notes = _open(toolkit), list[str]()
        if toolkit.llm:
            self._write([text for text in texts if text not in self._store])
        elif not any(text in self._store for text in texts):
            raise InputError(
                f"No text in {toolkit.options.rewordings} is a row of this run; its 'text' column "
                "must repeat the rows of --data."
            )
        if missing := sum(not self._store.of(text) for text in texts):
            self._notes.append(f"No rewording was at hand for {count(missing, 'row')}.")
        self._notes += self._left_out(texts)
        self.queries_wanted = min(max(self._store.most_for_a_row(), 1), self.queries_wanted)

    @staticmethod
    def prepare(toolkit: Toolkit) -> None:
        _open(toolkit)

    def search(self, task: Task) -> Steps[Proposal]:
        usable, judge = {}, self._context.judge
        for one in self._store.of(task.text):
            edits = edits_to(task.text, one.text, task.protected, "paraphrase")
            if edits and one.text != task.text.strip():
                usable[one.text] = edits
            if one.judgement:
                judge.remember(task.text, one.text, one.judgement)
        variants = [*usable.values()]
        drawn = sorted(task.random().permutation(len(variants))[: task.budget])
        return (yield from try_each(task, [variants[at] for at in drawn]))

    def describe(
        self, results: Sequence[tuple[Task, Attempt]]
    ) -> tuple[Sequence[Curve], Sequence[str]]:
        return (), self._notes

    def _left_out(self, texts: Sequence[str]) -> Iterator[str]:
        if others := self._store.rows_other_than(texts):
            yield f"The rewordings of {count(others, 'text')} matched no row of this run."
        protected_in, most = self._context.toolkit.options.protected_in, type(self).queries_wanted
        own = [(text, one.text) for text in texts for one in self._store.of(text)]
        if lost := sum(not edits_to(a, b, protected_in(a), "") for a, b in own if a != b):
            yield f"{count(lost, 'rewording')} changed a match of --protect, and went untried."
        if spare := sum(max(len(self._store.of(text)) - most, 0) for text in texts):
            yield f"A row gets {most} rewordings at most, which left {spare:,} untried."

    def _write(self, texts: Sequence[str]) -> None:
        """For rows that the model has wrong too, since its next version may have them right."""
        toolkit = self._context.toolkit
        if not (texts and toolkit.llm):
            return
        name, kept_in = toolkit.llm.name, self._store.written_file
        say(
            f"At most {len(texts) * len(STYLES):,} requests for rewordings go to {name}, and as "
            "many again to judge them. "
            + (f"They are kept in {kept_in}." if kept_in else "--rewordings FILE would keep them.")
        )
        writer = Writer(toolkit, self._context.whole_texts)
        rows = list(zip(texts, other_languages(texts), strict=True))
        if writer.is_weak:
            rows = [row for row in rows if row[1] is None]
            self._notes.append(
                f"{name} cannot judge whether two texts say the same, so its rewordings get a low "
                "chance, and it was sent only English rows. Give a stronger model."
            )
        with progress("Writing rewordings", len(rows)) as advance:
            for start in range(0, len(rows), _ROWS_KEPT_AT_ONCE):
                self._store.add(writer.write(some := rows[start : start + _ROWS_KEPT_AT_ONCE]))
                advance(len(some))
        if fates := writer.fates:
            shares = "; ".join(f"{fate}: {many:,}" for fate, many in fates.most_common())
            written = count(fates.total(), "new rewording")
            self._notes.append(f"What became of {written}. {shares.capitalize()}.")


def _open(toolkit: Toolkit) -> Store:
    return Store(toolkit.options.rewordings, toolkit.encoding, may_be_new=bool(toolkit.llm))
