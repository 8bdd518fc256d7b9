"""Real `transformers` models, small enough to build in a test."""

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "meal", "was", "good", "bad", "."]
SMALL = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
}


def tokenizer(**settings):
    import transformers

    return transformers.BertTokenizer(vocab={word: n for n, word in enumerate(WORDS)}, **settings)


def bert(labels=("neg", "pos"), **settings):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(WORDS),
        initializer_range=0.5,
        id2label=dict(enumerate(labels)),
        label2id={label: at for at, label in enumerate(labels)},
        **SMALL | settings,
    )
    return transformers.BertForSequenceClassification(config).eval()


def pipeline(task="text-classification", model=None, **arguments):
    import transformers

    return transformers.pipeline(task, model=model or bert(), tokenizer=tokenizer(), **arguments)
