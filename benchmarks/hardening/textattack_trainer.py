"""Runs TextAttack's own adversarial training on a sentence-level student, in place.

It reads one JSON job on standard input. A short trial sets how many flips each epoch may ask
for, so that the whole takes about the CPU time given. The trial is not counted.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "guided"))
from textattack_worker import build, import_textattack, send

EPOCHS, TRIAL_FLIPS, SHARE_FOR_ATTACKS = 4, 50, 0.8


def load_student(folder):
    import torch
    from safetensors.torch import load_file
    from tokenizers import Tokenizer
    from transformers import AutoModel

    class Student(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.encoder, head = (
                AutoModel.from_pretrained(folder),
                load_file(folder / "head.safetensors"),
            )
            self.head = torch.nn.Linear(*reversed(head["weight"].shape))
            self.head.load_state_dict(head)

        def forward(self, ids):
            mask = ids != 0
            states = self.encoder(ids, mask.long()).last_hidden_state
            return self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding()
    return Student().eval(), lambda texts: [one.ids for one in tokenizer.encode_batch(list(texts))]


def main():
    textattack = import_textattack()
    from safetensors.torch import save_file

    job = json.load(sys.stdin)
    folder = Path(job["student"])
    model, tokenizer = load_student(folder)
    wrapper = textattack.models.wrappers.PyTorchModelWrapper(model, tokenizer)
    swap = textattack.transformations.WordSwapWordNet()
    swap._get_replacement_words("warm")
    rows = [tuple(row) for row in job["rows"]]
    with tempfile.TemporaryDirectory() as logs:
        settings = textattack.TrainingArgs(
            num_epochs=EPOCHS,
            num_clean_epochs=0,
            learning_rate=job["learning_rate"],
            num_warmup_steps=0.05,
            per_device_train_batch_size=32,
            num_train_adv_examples=TRIAL_FLIPS,
            output_dir=logs,
            save_last=False,
        )
        attack = build(textattack, wrapper, swap, {"order": "delete"})
        sets = (textattack.datasets.Dataset(some, ("text",)) for some in (rows, rows[:200]))
        trainer = textattack.Trainer(wrapper, "classification", attack, *sets, settings)
        started = time.process_time()
        trainer._generate_adversarial_examples(0)
        a_flip = (time.process_time() - started) / TRIAL_FLIPS
        settings.num_train_adv_examples = int(SHARE_FOR_ATTACKS * job["seconds"] / EPOCHS / a_flip)
        started = time.process_time()
        trainer.train()
        cpu = time.process_time() - started
    model.encoder.save_pretrained(folder)
    save_file(model.head.state_dict(), folder / "head.safetensors")
    send(cpu=cpu)


if __name__ == "__main__":
    main()
