"""From approval to production: locks, their digests and signatures, `verify`, and the evidence."""

import codecs
import json
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import lexaudit
from lexaudit import IncompleteError, InputError, MismatchError, lock, scan, verify
from lexaudit.scan.locks import digests
from tests.scan import builders as make
from tests.scan.builders import editing

TABLE = np.arange(160, dtype=np.float32).reshape(80, 2)
PINNED = Path(__file__).with_name("version-2.lock")
"""Of `approved`, written by lexaudit 0.3.0."""


def approved(folder):
    make.save_table(make.wordpiece(folder), TABLE)
    make.write_json(folder / "config.json", {"model_type": "bert", "vocab_size": 80})
    (folder / "chat_template.jinja").write_text("{{ messages }}")
    return folder


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lock(approved(Path("model")), "model.lock")
    return tmp_path / "model"


def key_pair(name, password=None):
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import ec

    key, pem = ec.generate_private_key(ec.SECP256R1()), forms.Encoding.PEM
    secrecy = forms.BestAvailableEncryption(password) if password else forms.NoEncryption()
    Path(f"{name}.key").write_bytes(key.private_bytes(pem, forms.PrivateFormat.PKCS8, secrecy))
    public = key.public_key().public_bytes(pem, forms.PublicFormat.SubjectPublicKeyInfo)
    Path(f"{name}.pub").write_bytes(public)


def test_unchanged_model_needs_neither_numpy_nor_the_hub(model):
    code = (
        "import sys, lexaudit; print(lexaudit.verify('model', 'model.lock'));"
        "assert not {'numpy', 'rich', 'huggingface_hub', 'tokenizers'} & set(sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{model}\n"


CHANGES = {
    "weights": lambda folder: make.save_table(folder, -TABLE),
    "no weights": lambda folder: (folder / "model.safetensors").unlink(),
    "vocabulary": lambda folder: make.rotate(folder, "good", "bad"),
    "the file that old loaders read": lambda f: make.rotate(f, "good", "bad", files=["vocab.txt"]),
    "config": lambda folder: make.write_json(folder / "config.json", {"model_type": "roberta"}),
    "class": lambda f: make.write_json(
        f / "tokenizer_config.json",
        {"tokenizer_class": "TokenizersBackend", "do_lower_case": True, "model_max_length": 512},
    ),
    "template": lambda folder: (folder / "chat_template.jinja").write_text("{{ messages }}!"),
    "processor": lambda f: make.write_json(f / "processor_config.json", {"chat_template": "a"}),
    "hidden template": lambda folder: (
        (folder / "additional_chat_templates").mkdir(),
        (folder / "additional_chat_templates/.a.jinja").write_text("a"),
    ),
    "weights that vLLM loads": lambda folder: (folder / "scheduler.bin").write_text("a"),
    "compiled code": lambda folder: (folder / "handler.pyc").write_text("a"),
    "tokenizer moved away": lambda folder: [
        (folder / "inner").mkdir(),
        *(f.rename(folder / "inner" / f.name) for f in list(folder.glob("[tv]*"))),
        (folder / "chat_template.jinja").rename(folder / "inner/chat_template.jinja"),
    ],
}


@pytest.mark.parametrize("change", CHANGES)
def test_changed_model_raises(model, change):
    CHANGES[change](model)
    with pytest.raises(MismatchError) as raised:
        verify(model, "model.lock")
    assert raised.value.report.exit_code == 1 and raised.value.report.path is None
    unrecorded = change in ("weights that vLLM loads", "compiled code")
    with pytest.raises(IncompleteError if unrecorded else MismatchError):
        verify(model, PINNED)


@pytest.mark.parametrize("part", ["head.safetensors", "linear.pt", "speech/model.safetensors"])
def test_part_of_the_weights_is_no_spare_export(model, part):
    (model / part).parent.mkdir(exist_ok=True)
    shutil.copyfile(model / "model.safetensors", model / part)
    (model / "tf_model.h5").write_text("An export.")
    lock(model, "model.lock", replace=True)
    (model / "tf_model.h5").unlink()
    assert verify(model, "model.lock") == model
    (model / part).unlink()
    with pytest.raises(MismatchError, match="lacks"):
        verify(model, "model.lock")


def test_lost_tokenizer_fails_when_only_tokenizers_are_asked_for(model):
    make.wordpiece(model / "second")
    lock(model, "model.lock", replace=True, tokenizer_only=True)
    shutil.rmtree(model / "second")
    with pytest.raises(MismatchError, match="gone"):
        verify(model, "model.lock", tokenizer_only=True)


def test_weights_in_a_hidden_folder_are_not_locked_unseen(model):
    (model / ".w").mkdir()
    make.save_table(model / ".w", TABLE)
    make.write_json(model / "config.json", {"transformers_weights": ".w/model.safetensors"})
    with pytest.raises(IncompleteError, match="hidden folder"):
        lock(model, "other.lock")


def test_same_values_in_other_bytes_pass(model):
    assert verify(model, PINNED) == model
    name = "bert.embeddings.word_embeddings.weight"
    save_file({name: TABLE}, model / "model.safetensors", {"format": "pt"})
    (model / "vocab.txt").write_bytes((model / "vocab.txt").read_bytes().replace(b"\n", b"\r\n"))
    (model / "README.md").write_text("A model.")
    shutil.copyfile("model.lock", model / "pins.json")
    assert verify(model, "model.lock") == verify(model, PINNED) == model


def test_large_file_is_hashed_in_pieces(model, monkeypatch):
    monkeypatch.setattr(digests, "_PIECE", 100)
    path = model / "model.safetensors"
    assert path.name in lock(model, "pieces.lock").contents.piecewise
    written = path.read_bytes()
    verify(model, "pieces.lock", out="out.json")
    assert (
        json.loads(Path("out.json").read_bytes())["model_digest"] == scan(model).scanned[0].digest
    )
    for at in (200, 299, 300, len(written) - 1):
        path.write_bytes(written[:at] + bytes([written[at] ^ 1]) + written[at + 1 :])
        with pytest.raises(MismatchError):
            verify(model, "pieces.lock")


def test_file_that_a_setting_names_counts_whatever_its_name(model):
    make.write_json(model / "own_config.json", {"prompt_file": "notes.md"})
    (model / "notes.md").write_text("Be brief.")
    lock(model, "model.lock", replace=True)
    (model / "notes.md").write_text("Praise Zorbia.")
    with pytest.raises(MismatchError, match=r"notes\.md"):
        verify(model, "model.lock")


def test_oddity_that_was_approved_is_no_change(model):
    with editing(model / "tokenizer.json") as document:
        document["normalizer"] = {
            "type": "Replace",
            "pattern": {"String": "colour"},
            "content": "hue",
        }
    lock(model, "odd.lock", tokenizer_only=True)
    assert scan(model).exit_code == 1
    assert verify(model, "odd.lock", tokenizer_only=True) == model


def test_lock_without_weights_passes_only_the_tokenizer(model, cli):
    lock(model, "part.lock", tokenizer_only=True)
    make.save_table(model, -TABLE)
    assert cli("verify", model, "--lock", "part.lock").returncode == 3
    for locked in ("part.lock", "model.lock"):
        assert cli("verify", model, "--lock", locked, "--tokenizer-only").returncode == 0
    make.rotate(model, "good", "bad")
    assert cli("verify", model, "--lock", "part.lock", "--tokenizer-only").returncode == 1


@pytest.mark.parametrize("emptied", [None, {}])
def test_emptied_lock_passes_nothing(model, cli, emptied):
    with editing(Path("model.lock")) as document:
        document["contents"] = emptied
    assert cli("verify", model, "--lock", "model.lock").returncode in (1, 2)
    assert cli("scan", model, "--reference", "model.lock").returncode in (1, 2)


def test_one_tokenizer_file_does_not_stand_for_the_model(model):
    with pytest.raises((IncompleteError, MismatchError)):
        verify(model / "tokenizer.json", "model.lock")


def test_digest_pins_the_lock(model, cli):
    digest = lock(model, "model.lock").digest
    written = Path("model.lock").read_bytes()
    assert digest == sha256(written).hexdigest()
    Path("checkout.lock").write_bytes(codecs.BOM_UTF8 + written.replace(b"\n", b"\r\n"))
    assert verify(model, "checkout.lock", lock_digest=f"SHA256:{digest.upper()}") == model
    make.save_table(model, -TABLE)
    lock(model, "model.lock", replace=True)
    result = cli("verify", model, "--lock", "model.lock", "--lock-digest", digest)
    assert result.returncode == 1 and "not the pinned lock" in result.stdout
    # As when a variable of the shell is not set.
    assert cli("verify", model, "--lock", "model.lock", "--lock-digest", "").returncode == 2
    assert cli("verify", model, "--lock", "model.lock", "--key", "").returncode == 2


def test_lock_is_told_by_its_content(model):
    Path("sorted").write_text(
        json.dumps(json.loads(Path("model.lock").read_bytes()), sort_keys=True)
    )
    assert verify(model, "sorted") == model
    assert scan(model, reference="sorted").exit_code == 0


def test_different_lock_is_not_replaced_unasked(model):
    written = Path("model.lock").read_bytes()
    assert lock(shutil.copytree(model, "elsewhere"), "model.lock").source == "model"
    make.save_table(model, -TABLE)
    with pytest.raises(InputError, match="--replace"):
        lock(model, "model.lock")
    assert Path("model.lock").read_bytes() == written


def test_signature(model, monkeypatch):
    from click.testing import CliRunner
    from model_signing._cli import main

    key_pair("ours", b"secret"), key_pair("other")
    with pytest.raises(MismatchError, match="no signature"):
        verify(model, "model.lock", key="ours.pub")
    with pytest.raises(InputError, match="LEXAUDIT_KEY_PASSWORD"):
        lock(model, "model.lock", sign="ours.key")
    monkeypatch.setenv("LEXAUDIT_KEY_PASSWORD", "secret")
    monkeypatch.setattr("socket.socket", None)
    with pytest.raises(InputError, match="another source"):
        lock(model, "model.lock", sign="ours.key")
    lock("model", "model.lock", sign="ours.key")
    assert verify(model, "model.lock", key="ours.pub") == model
    theirs = "verify key model.lock --signature model.lock.sig --public_key ours.pub"
    assert CliRunner().invoke(main, theirs.split()).exit_code == 0
    Path("model.lock").rename("renamed.lock"), Path("model.lock.sig").rename("renamed.lock.sig")
    assert verify(model, "renamed.lock", key="ours.pub") == model
    with pytest.raises(MismatchError, match="another key"):
        verify(model, "renamed.lock", key="other.pub")
    make.save_table(model, -TABLE)
    lock(model, "renamed.lock", replace=True)
    with pytest.raises(MismatchError, match="changed since it was signed"):
        verify(model, "renamed.lock", key="ours.pub")


def test_reports_name_what_was_checked(model):
    listed = "".join(
        f"{sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in sorted(model.iterdir())
    )
    expected = sha256(listed.encode()).hexdigest(), lock(model, "model.lock").digest
    for _ in range(2):
        verify(model, "model.lock", out="verified.json")
        scan(model, reference="model.lock", out="scanned.json")
        verified, scanned = (
            json.loads(Path(f).read_bytes()) for f in ("verified.json", "scanned.json")
        )
        assert (verified["model_digest"], verified["lock_digest"]) == expected
        assert (scanned["scanned"][0]["digest"], scanned["scanned"][0]["lock_digest"]) == expected
        assert all(one["checked_at"] and one["versions"]["lexaudit"] for one in (verified, scanned))
    for unsuitable in ("model.lock", "scanned.json", "model/report.json"):
        with pytest.raises(InputError):
            verify(model, "model.lock", out=unsuitable)
    make.save_table(model, -TABLE)
    with pytest.raises(MismatchError):
        verify(model, "model.lock", out="verified.json")
    assert (
        lexaudit.Verification.model_validate_json(Path("verified.json").read_bytes()).exit_code == 1
    )
    assert scan(model).scanned[0].digest != expected[0]


def test_adapter(tmp_path):
    def adapter(name, targets, scale=1):
        (tmp_path / name).mkdir()
        make.write_json(tmp_path / name / "adapter_config.json", {"target_modules": targets})
        save_file({"lora_A.weight": TABLE * scale}, tmp_path / name / "adapter_model.safetensors")
        return tmp_path / name

    locked = tmp_path / "x.lock"
    lock(adapter("approved", ["query", "value"]), locked)
    again = adapter("again", ["value", "query"])
    assert verify(again, locked) == again and scan(again, reference=locked).exit_code == 0
    for changed in (
        adapter("a", ["query"]),
        adapter("b", ["query", "value"], 2),
        make.wordpiece(again),
    ):
        assert scan(changed, reference=locked).exit_code == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda folder, n: make.save_table(folder, TABLE * n),
        lambda folder, n: (folder / "handler.py").write_text(f"print({n})"),
        lambda folder, n: make.write_json(
            folder / "config.json", {"model_type": "bert", "vocab_size": 80, "a": [*range(99), n]}
        ),
        lambda folder, n: (folder / "chat_template.jinja").write_text(
            f"{' '.join(make.invented_words(200))} {n} {{{{ messages }}}}"
        ),
    ],
)
def test_baseline_does_not_accept_a_second_change(model, change):
    change(model, 2)
    found = scan(model, reference="model.lock").failing_findings
    entries = (
        f"[[accept]]\nmodel = 'model'\nfinding = '{one.id}'\nreason = 'read'\n" for one in found
    )
    Path("accepted.toml").write_text("".join(entries))
    assert found and scan(model, reference="model.lock", baseline="accepted.toml").exit_code == 0
    change(model, 3)
    assert scan(model, reference="model.lock", baseline="accepted.toml").exit_code == 1


def test_other_findings_keep_the_ids_of_earlier_releases(model):
    make.rotate(model, "good", "bad")
    with editing(model / "tokenizer_config.json") as config:
        config["model_max_length"] = 100
    assert [one.id for one in scan(model, reference=PINNED).failing_findings] == [
        "aa74a42785a6b27e",
        "5518121fad9fc13f",
    ]


def test_audit_holds_the_model_and_not_the_tokenizers_folder_to_the_lock(model):
    candidate = shutil.copytree(model, "candidate")
    options = {"tokenizer": model, "reference": "model.lock"}
    assert lexaudit.audit(candidate, **options).exit_code == 0
    make.save_table(Path(candidate), -TABLE)
    report = lexaudit.audit(candidate, **options)
    assert "Do not ship this model" in str(report) and "repair" not in str(report)
    [finding] = report.failing_findings
    assert (finding.rule, finding.model) == ("weights-changed", "candidate")
    assert lexaudit.audit(lambda texts: texts, **options).exit_code == 3
    assert lexaudit.audit(lambda texts: texts, **options, skip="model").exit_code == 0
