import ml_dtypes
import numpy as np
import pytest
from gguf import GGMLQuantizationType
from safetensors.numpy import save_file

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import open_source
from lexaudit.tokenizer.embeddings import (
    NoEmbeddingsError,
    find_embeddings,
    read_embeddings,
    read_rows,
)
from tests.scan import builders as make

TABLE = np.random.default_rng(0).standard_normal((40, 32)).astype(np.float32)


@pytest.mark.parametrize(
    "dtype", [np.float64, np.float32, np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn]
)
def test_any_float_type(tmp_path, dtype):
    others = {"wpe.weight": TABLE[:4], "vision_model.embeddings.weight": TABLE[:2]}
    save_file({"wte.weight": TABLE.astype(dtype), **others}, tmp_path / "model.safetensors")
    assert np.array_equal(
        read_embeddings(open_source(tmp_path)), TABLE.astype(dtype).astype(np.float32)
    )


def test_table_in_a_shard(tmp_path):
    shards = {
        "lm_head.weight": "model-1.safetensors",
        "model.embed_tokens.weight": "model-2.safetensors",
    }
    make.write_json(tmp_path / "model.safetensors.index.json", {"weight_map": shards})
    save_file({"lm_head.weight": TABLE[::-1].copy()}, tmp_path / "model-1.safetensors")
    save_file({"model.embed_tokens.weight": TABLE}, tmp_path / "model-2.safetensors")
    source = open_source(tmp_path)
    assert np.array_equal(
        read_rows(source, find_embeddings(source)[0], np.array([7, 3])), TABLE[[7, 3]]
    )


@pytest.mark.parametrize(("kind", "error"), [(None, 0), (GGMLQuantizationType.Q8_0, 0.02)])
def test_gguf(tmp_path, kind, error):
    path = make.gguf(tmp_path / "m.gguf", ["a"], table=TABLE, table_type=kind)
    assert np.abs(read_embeddings(open_source(path)) - TABLE).max() <= error


def test_pytorch_format(tmp_path):
    import torch

    torch.save(
        {"embeddings.word_embeddings.weight": torch.from_numpy(TABLE)},
        tmp_path / "pytorch_model.bin",
    )
    assert np.array_equal(read_embeddings(open_source(tmp_path)), TABLE)


def test_missing_or_cut_short(tmp_path):
    with pytest.raises(NoEmbeddingsError):
        read_embeddings(open_source(tmp_path))
    make.save_table(tmp_path, TABLE)
    (tmp_path / "model.safetensors").write_bytes((tmp_path / "model.safetensors").read_bytes()[:-1])
    with pytest.raises(IncompleteError, match="cut short"):
        read_embeddings(open_source(tmp_path))
