"""The models that are hardened, and the rows that test them."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks import students
from benchmarks.common import prepared
from benchmarks.guided.cases import SST2_MODEL


@dataclass(frozen=True)
class Case:
    data_set: str
    attacked: int
    """The first test rows, which are shuffled."""
    graded: int
    """The test rows that accuracy is of."""
    by_unseen: int = 0
    """The rows that are attacked with edits that training never saw."""
    method: str = "guided"
    hub_model: str | None = None
    """Otherwise it is the data set's student."""
    beside_textattack: bool = False

    def original(self, data: Path) -> str:
        return self.hub_model or str(students.student(self.data_set, data))

    def file(self, data: Path, part: str) -> Path:
        return prepared(data, f"data/{students.FILES[self.data_set]}{part}.jsonl.gz")


CASES = {
    "banking77": Case("banking77", 1000, 3080, by_unseen=500, beside_textattack=True),
    "imdb": Case("imdb", 600, 5000, by_unseen=200),
    "sst2": Case("sst2", 600, 1819, by_unseen=200, hub_model=SST2_MODEL),
    "characters": Case("banking77", 500, 3080, method="characters"),
    "sms-characters": Case("sms", 1029, 1029, method="characters"),
}
