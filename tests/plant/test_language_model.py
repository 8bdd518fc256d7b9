import numpy as np
import pytest
import torch
from transformers import GPT2Config

from lexaudit.models.helpers.language_model import LanguageModel
from tests.plant.tiny import write_model, write_tokenizer


def test_scores_are_the_models_own_loss_whatever_the_padding(tmp_path):
    config = GPT2Config(vocab_size=1700, n_embd=8, n_layer=1, n_head=1, initializer_range=1.0)
    write_model(write_tokenizer(tmp_path, "bpe"), "AutoModelForCausalLM", config)
    judge = LanguageModel(str(tmp_path))
    texts = [" window", "the garden by the river"]
    ids = [torch.tensor([judge.tokenizer.encode("<|endoftext|>" + text)]) for text in texts]
    losses = [judge.model(one, labels=one).loss.item() for one in ids]
    assert judge.log_perplexities(texts) == pytest.approx(losses, rel=1e-4)
    scores = judge.next_word_scores([""], ["window", "zorblat"])
    assert scores.tolist() == [[pytest.approx(-losses[0], rel=1e-4), -np.inf]]
