"""Search models, against sentence-transformers and trec_eval."""

import json
from uuid import NAMESPACE_URL, uuid5

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexaudit
from lexaudit import DataOptions, InputError
from lexaudit.data.search import read_corpus, read_queries
from lexaudit.models.adapters.search.embedder import Embedder
from lexaudit.models.ranking import ranking_quality
from tests.models import tiny
from tests.models.loopback import serve

TOPICS = [
    "garden",
    "window",
    "market",
    "letter",
    "winter",
    "doctor",
    "bridge",
    "island",
    "forest",
    "engine",
]
CORPUS = {f"d{at}": f"all about the {topic}" for at, topic in enumerate(TOPICS)}
QUERIES = [
    {"query": f"find the {topic}", "relevant": [f"d{at}"]} for at, topic in enumerate(TOPICS)
]
MEALS = ["the meal was good", "bad meal", "good good", "the . was", "was bad .", "meal"]


@pytest.fixture(autouse=True)
def own_corpora(tmp_path, monkeypatch):
    from lexaudit.models.adapters.search import index

    (folder := tmp_path / "corpora").mkdir()
    monkeypatch.setattr(index, "cache_folder", lambda _: folder)


def by_words(queries):
    return [sorted(CORPUS, key=lambda id: CORPUS[id].split()[-1] not in q)[:3] for q in queries]


def by_letters(queries):
    def likeness(query, id):
        topic = CORPUS[id].split()[-1]
        return max(
            len(set(topic) & set(word)) - abs(len(topic) - len(word)) / 9
            for word in query.lower().split()
        )

    return [
        [
            {"id": id, "score": likeness(q, id)}
            for id in sorted(CORPUS, key=lambda id: -likeness(q, id))
        ]
        for q in queries
    ]


@pytest.fixture(scope="module")
def brittle():
    return lexaudit.attack(by_words, QUERIES, top_k=1, max_flip_rate=0.1)


def test_a_typo_that_loses_the_document_is_a_flip_and_lowers_recall(brittle):
    assert (brittle.attack.task, brittle.exit_code) == ("search", 1)
    # The first document comes first whenever nothing matches.
    assert [row.counts for row in brittle.examples] == [False] + [True] * 9
    assert brittle.attack.quality == {"recall@1": (1, 0.1), "nDCG@1": (1, 0.1)}
    assert all(
        row.baseline["hits"][0] not in by_words([row.adversarial])[0][:1]
        for row in brittle.examples[1:]
    )


def test_with_no_judgments_the_first_hit_must_stay():
    report = lexaudit.attack(
        by_words, [one["query"] for one in QUERIES], method="characters", top_k=2
    )
    assert [row.outcome for row in report.examples] == ["held"] * 2 + ["flipped"] * 8
    assert report.attack.quality == {}


def test_replay_and_the_comparison_of_two_models(brittle):
    assert lexaudit.replay(by_words, brittle).counts["fixed"] == 0
    assert lexaudit.replay(by_letters, brittle).counts["fixed"] > 0
    found = lexaudit.compare(by_words, lambda qs: by_words([""] * len(qs)), QUERIES, top_k=1)
    assert (found.task, found.success.count) == ("search", 9)
    assert found.with_trigger.measures["nDCG@1"].change == pytest.approx(-90)


@given(
    st.permutations("abcdefg"),
    st.dictionaries(st.sampled_from("abcxy"), st.integers(1, 3), min_size=1),
)
def test_recall_and_ndcg_are_trec_evals(hits, grades):
    from pytrec_eval import RelevanceEvaluator

    run = {"q": {one: -float(rank) for rank, one in enumerate(hits)}}
    stock = RelevanceEvaluator({"q": grades}, {"recall.3", "ndcg_cut.3"}).evaluate(run)["q"]
    ours = ranking_quality(hits, grades, 3)
    assert ours == pytest.approx({"recall@3": stock["recall_3"], "nDCG@3": stock["ndcg_cut_3"]})


@pytest.mark.parametrize(
    "mode, similarity, dense",
    [
        *(("mean", "cosine", False), ("cls", "dot", True), ("lasttoken", "euclidean", False)),
        *(
            ("max", "manhattan", False),
            ("weightedmean", "dot", False),
            ("mean_sqrt_len_tokens", "dot", True),
        ),
    ],
)
def test_a_folder_is_read_with_its_own_pooling_and_prompts(tmp_path, mode, similarity, dense):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    tiny.bert().bert.save_pretrained(tmp_path / "base")
    tiny.tokenizer().save_pretrained(tmp_path / "base")
    steps = [
        modules.Transformer(str(tmp_path / "base"), max_seq_length=7),
        modules.Pooling(16, mode, include_prompt=not dense),
        *[modules.Dense(16, 8), modules.Normalize()] * dense,
    ]
    prompts = {"query": "good ", "document": "the bad "}
    stock = SentenceTransformer(modules=steps, prompts=prompts, similarity_fn_name=similarity)
    stock.save(str(tmp_path / "model"), create_model_card=False)
    wanted = stock.similarity(stock.encode_query(["bad meal was"]), stock.encode_document(MEALS))[0]
    for model in tmp_path / "model", stock:
        (output,) = lexaudit.load(model, corpus=MEALS).adapter.predict(["bad meal was"])
        assert dict(output.ranking) == pytest.approx(
            {str(at): float(one) for at, one in enumerate(wanted)}, abs=1e-4
        )
    listed = json.loads((tmp_path / "model/modules.json").read_text())
    listed[1]["type"] = "elsewhere.Pooling"
    (tmp_path / "model/modules.json").write_text(json.dumps(listed))
    with pytest.raises(InputError, match="pass the SentenceTransformer itself"):
        lexaudit.load(tmp_path / "model", corpus=MEALS)


def test_a_real_model_at_its_defaults_encodes_the_corpus_once(monkeypatch):
    name, encoded = "sentence-transformers/all-MiniLM-L6-v2", []
    with pytest.raises(InputError, match="--corpus"):
        lexaudit.attack(name, QUERIES)
    report = lexaudit.attack(name, QUERIES, corpus=CORPUS, top_k=1)
    assert report.attack.clean_accuracy.value == 1
    assert report.attack.flip_rate.count > 0
    assert "garden" not in json.dumps(report.settings)
    vectors = Embedder._vectors
    monkeypatch.setattr(Embedder, "_vectors", lambda s, p, t: encoded.extend(t) or vectors(s, p, t))
    assert lexaudit.replay(name, report, corpus=CORPUS).counts["fixed"] == 0
    assert encoded
    assert not set(encoded) & set(CORPUS.values())


def test_a_reranker_ranks_each_querys_candidates_as_the_stock_class_does(tmp_path):
    from sentence_transformers import CrossEncoder

    tiny.bert(("score",)).save_pretrained(tmp_path)
    tiny.tokenizer().save_pretrained(tmp_path)
    stock, rows = (
        CrossEncoder(str(tmp_path)),
        [{"query": q, "candidates": MEALS} for q in MEALS[:3]],
    )
    for model in tmp_path, stock:
        report = lexaudit.attack(model, rows, top_k=2, method="characters")
        for row in report.examples:
            assert row.baseline["hits"] == [
                MEALS[one["corpus_id"]] for one in stock.rank(row.text, MEALS, top_k=2)
            ]
    with pytest.raises(InputError, match="candidates"):
        lexaudit.attack(tmp_path, MEALS, top_k=2)


def test_beirs_and_trecs_files_give_the_same_rows(tmp_path):
    files = {
        "corpus.jsonl": '{"_id": "d1", "title": "Wings", "text": "lift"}\n'
        '{"_id": "d2", "text": "drag"}',
        "queries.jsonl": '{"_id": "7", "text": "unused"}\n{"_id": "1", "text": "why lift"}',
        "qrels/test.tsv": "query-id\tcorpus-id\tscore\n1\td1\t2\n1\td2\t0\n",
        "docs": "<DOC>\n<DOCNO> d1 </DOCNO><TITLE>Wings</TITLE><TEXT>\nlift</TEXT></DOC>"
        "<DOC><DOCNO>d2</DOCNO>drag</DOC>",
        "topics": "<top>\n<num> Number: 1\n<title> why lift\n<desc> Description:\nmore</top>",
        "qrels.txt": "1 0 d1 2\r\n\r\n1 0 d2 0\r\n",
        "collection.tsv": "d1\tWings lift\nd2\tdrag\n",
        "queries.tsv": "1\twhy lift\n",
        "run": "1 Q0 d2 1 9.5 bm25\n1 Q0 d1 2 3.5 bm25\n",
    }
    (tmp_path / "qrels").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    trec = DataOptions(qrels=tmp_path / "qrels.txt", candidates=tmp_path / "run")
    for corpus, queries, options in (
        ("", "", DataOptions()),
        ("docs", "topics", trec),
        ("collection.tsv", "queries.tsv", trec),
    ):
        documents = read_corpus(tmp_path / corpus)
        assert documents == {"d1": "Wings lift", "d2": "drag"}
        (row,) = read_queries(tmp_path / queries, options, documents, reranks=bool(corpus))
        assert (row.text, json.loads(row.label)) == ("why lift", {"d1": 2})
        assert row.pair == ('["d2", "d1"]' if corpus else None)


@pytest.mark.parametrize(
    "cell", ["d1 d2", "d1, d2", "['d1', 'd2']", '{"d1": 1, "d2": "1", "d3": 0}']
)
def test_relevant_documents_as_people_type_them(cell):
    (row,) = read_queries([{"Question": "why", "Relevant": cell}], DataOptions(), {}, False)
    assert json.loads(row.label) == {"d1": 1, "d2": 1}


def test_other_kinds_of_model_are_refused_with_the_way_that_works(tmp_path):
    config = {"architectures": ["BertForQuestionAnswering"], "model_type": "bert"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(InputError, match=r"picks answers.*file\.py:function"):
        lexaudit.attack(tmp_path, MEALS)
    for scores in [0.71, 0.64, 0.33], [0.4, -0.2, 0.1]:
        with pytest.raises(InputError, match="ranked ids"):
            lexaudit.attack(lambda texts, scores=scores: [scores] * len(texts), MEALS)
    with pytest.raises(InputError, match="used twice"):
        read_corpus([{"id": 1, "text": "a"}, {"id": "1", "text": "b"}])


def test_an_endpoints_ids_stay_whole_unless_they_repeat_the_key(monkeypatch):
    monkeypatch.setenv("KEY", key := "sk-7fQ29xLmW4tZ81pV")
    ids = {one: str(uuid5(NAMESPACE_URL, one)) for one in CORPUS}

    def search(body):
        assert "parameters" not in body
        return [[ids[one] for one in hits] for hits in by_words(body["inputs"])]

    options = {"method": "characters", "top_k": 1, "token_env": "KEY"}
    with serve(search) as (url, _):
        report = lexaudit.attack(url, [one["query"] for one in QUERIES], **options)
        assert [row.baseline["hits"] for row in report.examples] == [[one] for one in ids.values()]
        assert report.attack.raw_flip_rate.count == 9
        ids["d0"] = f"bad key {key}"
        with pytest.raises(InputError, match="repeats a secret") as raised:
            lexaudit.attack(url, QUERIES, **options)
    assert key not in str(raised.value)


def test_harden_writes_edited_queries_with_their_judgments(tmp_path):
    written = lexaudit.harden(by_words, QUERIES, top_k=1, out=tmp_path / "rows.jsonl", copies=3)
    rows = read_queries(tmp_path / "rows.jsonl", DataOptions(), {}, False)
    assert (written.edited_rows, len({row.text for row in rows})) == (30, 40)
    assert [[*json.loads(row.label)] for row in rows] == [[one] for one in CORPUS for _ in range(4)]


def test_what_can_be_read_in_two_ways_is_refused():
    with pytest.raises(InputError, match="If they are labels"):
        lexaudit.attack(by_words, MEALS)
    assert lexaudit.attack(by_words, QUERIES, method="variations").attack.task == "search"
    rows = [{"query": "why", "relevant": "faq-reset faq-login"}]
    with pytest.raises(InputError, match="one document or several"):
        read_queries(rows, DataOptions(), {}, False)
    (row,) = read_queries(rows, DataOptions(), {"faq-login": ""}, False)
    assert len(json.loads(row.label)) == 2


def test_the_encoding_reaches_the_corpus(tmp_path):
    tiny.bert(("score",)).save_pretrained(tmp_path)
    tiny.tokenizer().save_pretrained(tmp_path)
    (file := tmp_path / "corpus.csv").write_text("id,text\nd1,café", "cp1252")
    model = lexaudit.load(tmp_path, corpus=file, encoding="cp1252")
    assert model.adapter.documents == {"d1": "café"}
