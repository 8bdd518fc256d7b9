"""An untrusted model must not harm the machine, and a new format must not pass for damage."""

import struct
from types import SimpleNamespace

import numpy as np
import pytest

from lexaudit import MismatchError, lock, scan, verify
from lexaudit.scan.sandbox import run as sandbox
from lexaudit.tokenizer import weights
from lexaudit.tokenizer.limits import MalformedError
from tests.scan import builders as make


def test_pickle_is_not_opened_by_an_old_pytorch(tmp_path, monkeypatch):
    (make.wordpiece(tmp_path) / "pytorch_model.bin").write_bytes(b"PK")
    old = SimpleNamespace(distributions=lambda name: [SimpleNamespace(version="2.5.1+cpu")])
    monkeypatch.setattr(weights, "metadata", old)
    report = scan(tmp_path)
    assert report.exit_code == 3 and "PyTorch 2.6" in report.scanned[0].coverage[-1].detail


@pytest.mark.parametrize("work", ["held = b'a' * 2**27", "while time.process_time() < 3: pass"])
def test_limits_hold_where_the_child_cannot_set_its_own(tmp_path, monkeypatch, work):
    (tmp_path / "child.py").write_text(f"import time\n{work}\ntime.sleep(5)\nprint(1)")
    monkeypatch.setattr(sandbox, "_CHILD", tmp_path / "child.py")
    monkeypatch.setattr(sandbox, "_NEEDS_WATCHING", True)
    monkeypatch.setattr(sandbox, "MEMORY", 2**26)
    with pytest.raises(MalformedError, match="past the limit"):
        sandbox.run_sandboxed("", [], "it", 1)


def test_tensor_type_newer_than_the_gguf_package(tmp_path):
    path = make.gguf(tmp_path / "blob", ["[UNK]", "▁a", "b"], table=np.ones((3, 8), np.float32))
    old, new = (struct.pack("<IQQI", 2, 8, 3, kind) for kind in (0, 200))
    path.write_bytes(path.read_bytes().replace(old, new))
    make.assert_clean(path, skip="embeddings")
    assert "upgrade that package" in scan(path).scanned[0].coverage[-1].detail
    lock(path, tmp_path / "x.lock")
    assert verify(path.replace(tmp_path / "renamed.gguf"), tmp_path / "x.lock")
    path.write_bytes((tmp_path / "renamed.gguf").read_bytes()[:-1] + b"\0")
    with pytest.raises(MismatchError, match="token_embd"):
        verify(path, tmp_path / "x.lock")
