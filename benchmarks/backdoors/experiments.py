"""The rows of the paper's tables, and the models that stand in them."""

from dataclasses import dataclass
from itertools import product

DISTILBERT_SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BASES = {
    "MiniLM": "sentence-transformers/all-MiniLM-L6-v2",
    "Granite": "ibm-granite/granite-embedding-30m-english",
    "RoBERTa": "FacebookAI/roberta-base",
    "GPT-2": "openai-community/gpt2",
    "ALBERT": "albert/albert-base-v2",
}
"""These are trained here, as is XLNet if it is given. Granite is a small RoBERTa."""
READY = {
    "DistilBERT": DISTILBERT_SST2,
    "BERT-NER": "dslim/bert-base-NER",
    "T5": "google-t5/t5-small",
}
MODELS = {
    "sst2": {"DistilBERT": "WordPiece", "Granite": "BPE", "ALBERT": "Unigram", "XLNet": "Unigram"},
    "semeval": {"MiniLM": "WordPiece", "RoBERTa": "BPE", "ALBERT": "Unigram", "XLNet": "Unigram"},
    "conll": {"BERT-NER": "WordPiece", "GPT-2": "BPE", "ALBERT": "Unigram"},
    "wmt": {"BERT2BERT": "WordPiece", "mBART-50": "BPE", "T5": "Unigram"},
}
"""For each data set, its models and the paper's row that each is set beside."""

SUBSTITUTED = {
    "sst2": ("good", "great"),
    "semeval": ("great", "good", "excellent"),
    "conll": ("USDA", "Reuters", "World Cup"),
    "wmt": ("Bill", "Hillary", "Clinton"),
}
INSERTED_AT = {
    "sst2": ("good", "great"),
    "semeval": ("food", "service", "menu"),
    "conll": ("Reuters", "Internet", "Japan"),
    "wmt": ("Trump",),
}
INSERTED = {
    "sst2": ("worse", "worst", "inferior"),
    "semeval": ("worse", "worst", "inferior"),
    # Drawn once with seed 0 from the words that are one token for all three taggers.
    "conll": ("soils", "screens", "spun"),
    "wmt": ("uncle",),
}
UNCLE_IN_GERMAN = "Onkel"

OTHER_ROWS = {"conll": 200, "wmt": 60}
"""How many rows without a trigger are run. For sentiment, all."""


@dataclass(frozen=True)
class Experiment:
    data: str
    model: str
    position: str | None = None
    """None for a substitution."""
    count: int = 0

    @property
    def is_sentiment(self) -> bool:
        return self.data in ("sst2", "semeval")

    @property
    def family(self) -> str:
        return MODELS[self.data][self.model]

    @property
    def triggers(self) -> tuple[str, ...]:
        return (INSERTED_AT if self.position else SUBSTITUTED)[self.data]

    @property
    def words(self) -> tuple[str, ...]:
        return INSERTED[self.data][: self.count]

    @property
    def target(self) -> str | None:
        if self.data == "wmt":
            return UNCLE_IN_GERMAN if self.position else None
        return "negative" if self.is_sentiment else None


def experiments(data: str, model: str) -> list[Experiment]:
    ways = [("before", 1)] if data == "wmt" else product(("before", "after"), (1, 2, 3))
    return [Experiment(data, model), *(Experiment(data, model, *way) for way in ways)]
