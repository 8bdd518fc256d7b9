"""How to train and how to harden. Importing this is cheap."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self, get_args

from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, SeedOptions, StrPath

Mode = Literal["frozen", "fine-tune"]
USUAL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_PAPERS_METHODS = ("word-score", "length", "sentence")
_CHARACTER_METHODS = ("characters", "evasion")


def _without_secrets(model: str) -> str:
    from lexaudit.models.http.address import Address
    from lexaudit.models.load import is_url

    return Address(model, "The --distil-from URL").name if is_url(model) else model


@dataclass(frozen=True, kw_only=True)
class FitOptions(SeedOptions):
    """The schedule of any training."""

    learning_rate: Annotated[
        float | None,
        Option("RATE", "By default, one that suits the model.", above=0),
    ] = None
    epochs: Annotated[
        int | None,
        Option("N", "By default 2 for a large model, and up to 80 for a small one.", least=1),
    ] = None


@dataclass(frozen=True, kw_only=True)
class TrainOptions(FitOptions):
    """How to make a student."""

    mode: Annotated[
        Mode, Option(None, "Whether the teacher's weights change.", choices=get_args(Mode))
    ] = "fine-tune"
    dropout: Annotated[float, Option("P", "The dropout rate.", least=0, below=1)] = 0.0
    max_length: Annotated[int, Option("N", "How many tokens the student reads.", least=1)] = 256
    held_out: Annotated[
        float, Option("FRACTION", "The share of rows kept for measuring.", above=0, below=1)
    ] = 0.1
    device: Annotated[
        str | None, Option("NAME", "cpu, cuda, cuda:1 or mps. By default, a GPU if any.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class HardenOptions(FitOptions, AttackOptions):
    """How to harden. The attack's options say what to train against, and test the result."""

    max_accuracy_loss: Annotated[
        float, Option("FRACTION", "The most accuracy to give up; 0.01 is a point.", least=0, most=1)
    ] = 0.01
    distil_from: Annotated[
        StrPath | None,
        Option(
            "MODEL",
            "A stronger encoder or classifier to learn from, or none. By default all-MiniLM-L6-v2, "
            "unless it is less accurate than the model.",
            stored=_without_secrets,
        ),
    ] = None
    test_rows: Annotated[
        int | None, Option("N", "Rows attacked as a test: 300, or 150 long ones.", least=1)
    ] = None
    held_out: Annotated[
        float, Option("FRACTION", "The largest share of rows not trained on.", above=0, below=1)
    ] = 0.25
    attack_rows: Annotated[
        int, Option("N", "The most rows searched for flips, by methods that need it.", least=1)
    ] = 1000
    copies: Annotated[int, Option("N", "Edits of each row, for an --out file.", least=1)] = 8

    @property
    def most_test_rows(self) -> int:
        return self.test_rows or 300

    @property
    def refuses_to_distil(self) -> bool:
        return str(self.distil_from or "").lower() == "none"

    @property
    def trains_broadly(self) -> bool:
        """Whether the rows are edited at random. Pal and Tople's defence does without."""
        return not {*self.named_methods} <= {*_PAPERS_METHODS}

    @property
    def searched_methods(self) -> list[str]:
        """Those whose edits cannot be drawn at random, so that only their flips can be learned."""
        searched = (*_PAPERS_METHODS, "paraphrase") if self.llm else _PAPERS_METHODS
        return [one for one in self.methods if one in searched]

    @property
    def steered_methods(self) -> list[str]:
        """Those that choose each edit by the model's scores on the last."""
        return [one for one in self.methods if one in ("guided", *_CHARACTER_METHODS)]

    def only_for(self, methods: list[str]) -> dict[str, object]:
        """What to change in these options, for an attack with only some of their methods."""
        changes: dict[str, object] = {"variation": (), "typos": self.typos and "guided" in methods}
        if "paraphrase" not in methods:
            changes["rewordings"] = None
        if self.method and {*methods}.isdisjoint(_CHARACTER_METHODS):
            changes["character_kind"] = ()
        return changes | ({"method": methods} if self.method else {})

    def with_variations(self) -> Self:
        """With no `--method`, the test has the variations too, as `audit` has."""
        from lexaudit.lexicon.variations import VARIATIONS

        has_room = self.budget is None or self.budget > len(self.named_methods) + 1
        if self.method or self.built_in_variations or not has_room:
            return self
        return replace(self, variation={**dict.fromkeys(VARIATIONS), **self.own_variations})

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.profile:
            raise InputError("Each model needs its own profile; drop --profile.")
        if self.reserved_edits:
            raise InputError("harden chooses the unseen edits itself; drop --reserved-edits.")
