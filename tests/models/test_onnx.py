import json

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from lexaudit.core.errors import InputError, LexauditError
from lexaudit.models.load import ModelOptions, load_classifier
from tests.attack.toy import answers_of

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

WORDS = {"[PAD]": 0, "[UNK]": 0, "[CLS]": 0, "[SEP]": 0, "good": 2, "bad": -1}
CONFIG = {"id2label": {"1": "pos", "0": "neg"}, "max_position_embeddings": 6}


def save_graph(path, text, weights=None):
    graph = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 17, "ai.onnx.ml" : 2]>' + text
    )
    if weights is not None:
        graph.graph.initializer.append(onnx.numpy_helper.from_array(weights, "table"))
    path.parent.mkdir(exist_ok=True, parents=True)
    onnx.save(graph, path)


def export(folder, file="model.onnx", shape="N, T", kind="int64", config=CONFIG):
    """A model whose logit for `pos` is the sum of its words' scores."""
    save_graph(
        folder / file,
        f"""sum ({kind}[{shape}] input_ids, {kind}[{shape}] attention_mask)
        => (float[N, 2] logits) {{
            axis = Constant <value = int64[1] {{1}}> ()
            scores = Gather(table, input_ids)
            logits = ReduceSum <keepdims = 0> (scores, axis)
        }}""",
        np.array([[0, score] for score in WORDS.values()], dtype=np.float32),
    )
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def logits(model, inputs):
    answers = answers_of(model, inputs)
    return [round(np.log(one.probabilities["pos"] / one.probabilities["neg"])) for one in answers]


@pytest.mark.parametrize("file", ["model.onnx", "onnx/model.onnx", "quantized.onnx"])
@pytest.mark.parametrize("by_file", [False, True])
def test_usual_layouts(tmp_path, file, by_file):
    export(tmp_path, file)
    model = load_classifier(tmp_path / file if by_file else tmp_path)
    assert model.labels == ("neg", "pos")
    assert logits(model, ["good good", "bad", ("good", "bad")]) == [4, -1, 1]


@pytest.mark.parametrize(("shape", "kind"), [("N, T", "int64"), ("1, 6", "int32")])
def test_a_long_text_is_cut_where_the_window_says(tmp_path, shape, kind):
    model = load_classifier(export(tmp_path, shape=shape, kind=kind))
    long = "good bad bad bad good good"
    assert logits(model, [long, "good"]) == [-1, 2]
    assert long[slice(*model.window(long))] == "good bad bad bad"
    assert model.window(" good ") == (0, 6)
    assert model.window(("good", long), 1) == (0, 8)


def test_a_tokenizer_and_labels_from_elsewhere(tmp_path):
    export(tmp_path / "model", config={})
    before = load_classifier(tmp_path / "model").fingerprint()
    (tmp_path / "model/tokenizer.json").rename(tmp_path / "words.json")
    with pytest.raises(InputError, match="--tokenizer"):
        load_classifier(tmp_path / "model")
    options = ModelOptions(tokenizer=str(tmp_path / "words.json"), labels=("neg", "pos"))
    model = load_classifier(tmp_path / "model", options)
    assert logits(model, ["good"]) == [2]
    assert model.fingerprint() != before


def test_a_graph_that_takes_the_texts_themselves(tmp_path):
    save_graph(
        tmp_path / "m.onnx",
        """lookup (string[N, 1] text) => (float[N, 1] probability) {
            probability = ai.onnx.ml.LabelEncoder
                <keys_strings = ["good"], values_floats = [0.75], default_float = 0.25> (text)
        }""",
    )
    model = load_classifier(tmp_path / "m.onnx", ModelOptions(labels=("neg", "pos")))
    assert [one.label for one in answers_of(model, ["good", "bad"])] == ["pos", "neg"]


def test_unusable_models(tmp_path):
    with pytest.raises(InputError, match="2 scores but has 3 labels"):
        load_classifier(export(tmp_path, config={"id2label": {"0": "a", "1": "b", "2": "c"}}))
    with pytest.raises(InputError, match=r"config\.json"):
        load_classifier(export(tmp_path, config={"id2label": ["a", "b"]}))
    (tmp_path / "model.onnx").write_text("not a graph")
    with pytest.raises(InputError, match="cannot be loaded as ONNX"):
        load_classifier(tmp_path)


@pytest.mark.parametrize("by_link", [False, True])
def test_weights_outside_the_folder_are_not_read(tmp_path, by_link):
    folder = export(tmp_path / "model")
    graph = onnx.load(folder / "model.onnx")
    table = graph.graph.initializer[0]
    (tmp_path / "outside").write_bytes(table.raw_data)
    (folder / "link").symlink_to(tmp_path / "outside")
    onnx.external_data_helper.set_external_data(table, "link" if by_link else "../outside")
    table.ClearField("raw_data")
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    with pytest.raises(LexauditError, match=r"outside its folder|out of the model's folder"):
        load_classifier(folder)


@pytest.mark.parametrize("location", ["weights.bin", "data/table", ".hidden/table"])
@pytest.mark.parametrize("file", ["model.onnx", "onnx/model.onnx"])
@pytest.mark.parametrize("by_file", [False, True])
def test_external_weights_of_any_name_are_hashed(tmp_path, location, file, by_file):
    path = export(tmp_path, file) / file
    graph = onnx.load(path)
    table = graph.graph.initializer[0]
    weights = onnx.numpy_helper.to_array(table)
    onnx.external_data_helper.set_external_data(table, location)
    table.ClearField("raw_data")
    path.write_bytes(graph.SerializeToString())
    (path.parent / location).parent.mkdir(exist_ok=True)
    hashes = set()
    for sign in (1, -1):
        (path.parent / location).write_bytes((sign * weights).tobytes())
        model = load_classifier(path if by_file else tmp_path)
        assert logits(model, ["good"]) == [2 * sign]
        hashes.add(model.fingerprint())
    assert len(hashes) == 2


def test_a_graph_with_an_output_for_each_class(tmp_path):
    save_graph(
        tmp_path / "m.onnx",
        """lookup (string[N] text) => (float[N] neg, float[N] pos) {
            neg = ai.onnx.ml.LabelEncoder
                <keys_strings = ["good"], values_floats = [0.25], default_float = 0.75> (text)
            pos = ai.onnx.ml.LabelEncoder
                <keys_strings = ["good"], values_floats = [0.75], default_float = 0.25> (text)
        }""",
    )
    model = load_classifier(tmp_path / "m.onnx")
    assert [one.label for one in answers_of(model, ["good", "bad"])] == ["pos", "neg"]
