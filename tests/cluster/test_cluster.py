"""Workers, and the commands that use them, on a real two-node Ray cluster on loopback."""

import itertools
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from unittest.mock import patch

import pytest

from lexaudit.cluster import workers as cluster
from lexaudit.cluster.session import private_node, ray_session
from lexaudit.cluster.workers import Workers
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.models.load import ModelOptions, load_classifier

ray = pytest.importorskip("ray")

NODE = {"num_cpus": 1, "object_store_memory": 80_000_000}
MODEL = """
import json, os, signal, time
from pathlib import Path

HERE = Path(__file__).parent
WEIGHTS = {"good": 0.3, "fine": -0.2, "awful": -0.3, "poor": 0.2, "bad": -0.2}


def note(**fields):
    with (HERE / "log.jsonl").open("a") as log:
        log.write(json.dumps({"pid": os.getpid(), "time": time.time(), **fields}) + "\\n")


def predict(texts):
    note(texts=len(texts))
    if "good film 9" in texts and (HERE / "die-once").exists():
        (HERE / "die-once").unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    scores = [0.51 + sum(WEIGHTS.get(word, 0) for word in text.split()) for text in texts]
    return [{"neg": 1 - score, "pos": score} for score in scores]


note(loaded=True)
"""


@pytest.fixture(scope="module")
def nodes():
    from ray.cluster_utils import Cluster

    # Ray wants one token on every node, and keeps the first that this process has seen.
    token = {"RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32)}
    with patch.dict(os.environ, token), private_node():
        nodes = Cluster(initialize_head=True, head_node_args={**NODE, "include_dashboard": False})
        try:
            nodes.add_node(**NODE)
            yield nodes
        finally:
            nodes.shutdown()


@pytest.fixture
def address(nodes):
    assert nodes.address.startswith("127.0.0.1:")
    return nodes.address


def test_jobs_run_in_order_on_both_nodes_and_each_worker_builds_once(address, tmp_path):
    def build():
        (tmp_path / f"{os.getpid()}-{time.time_ns()}").touch()
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.05)

        def work(job):
            if job == "refuse":
                raise InputError("Not this one.")
            time.sleep(0.05 * (job % 3))
            return job, ray.get_runtime_context().get_node_id()

        return work

    with Workers(build, address) as workers:
        jobs, nodes = zip(*workers.map(range(30)), strict=True)
        with pytest.raises(InputError, match="Not this one"):
            workers.call("refuse")
    assert jobs == tuple(range(30))
    assert len(set(nodes)) == len(list(tmp_path.iterdir())) == 2


def test_a_job_that_kills_every_worker_is_given_up(address, monkeypatch):
    monkeypatch.setattr(cluster, "_MOST_DEATHS", 2)
    with (
        Workers(lambda: os._exit, address) as workers,
        pytest.raises(IncompleteError, match="died on the same job"),
    ):
        workers.call(1)


def test_a_cluster_with_no_room_is_reported(address, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 0.5)
    with ray_session(address):
        ray.get(ray.util.placement_group([{"CPU": 1}] * 2).ready())
        with (
            Workers(lambda: abs, address) as workers,
            pytest.raises(IncompleteError, match="no free worker"),
        ):
            workers.call(1)


def test_a_wrong_address_is_refused_at_once():
    with pytest.raises(InputError, match="HOST:PORT"), Workers(lambda: abs, "cluster"):
        pass
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(IncompleteError, match="No Ray cluster"), Workers(lambda: abs, address):
            pass


def test_helpers_run_on_the_workers_outside_the_rate_limit(address):
    def work(items):
        return [(item, os.getpid()) for item in items]

    model = load_classifier(len, ModelOptions(ray=address, rate_limit=0.001))
    with closing(model):
        items, processes = zip(*model.spread(work, range(40)), strict=True)
    assert items == tuple(range(40))
    assert os.getpid() not in processes


def test_attack_matches_one_machine_despite_a_killed_worker(
    address, cli, toy_teacher, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "rows.txt").write_text(
        "".join(f"good film {n}\nawful film {n + 20}\n" for n in range(20))
    )

    def attack(out, *more):
        result = cli(
            *("attack", "model.py:predict", "--data", "rows.txt", "--method", "word-score"),
            *("--teacher", toy_teacher, "--meaning-model", "none", "--batch-size", 4, "--out", out),
            *more,
        )
        assert result.returncode == 0, result.stderr
        log = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
        (tmp_path / "log.jsonl").unlink()
        report = json.loads((tmp_path / out / "report.json").read_text())
        return report, (tmp_path / out / "examples.jsonl").read_text(), log

    alone, expected, _ = attack("alone")
    (tmp_path / "die-once").touch()
    spread, examples, log = attack("spread", "--ray", address, "--rate-limit", 10)
    assert (spread["attack"], examples) == (alone["attack"], expected)
    assert alone["attack"]["outcomes"]["flipped"] > 0
    calls = [entry for entry in log if "texts" in entry]
    assert spread["queries"]["total"] == sum(call["texts"] for call in calls)
    assert (
        spread["queries"]["retried"] == spread["queries"]["total"] - alone["queries"]["total"] > 0
    )
    loads = Counter(entry["pid"] for entry in log if "loaded" in entry)
    assert set(loads.values()) == {1} and len(loads) >= 2 and os.getpid() not in loads
    # Call n cannot start until n gaps after the first worker was ready.
    assert all(call["time"] >= log[0]["time"] + n / 10 for n, call in enumerate(calls))


@pytest.fixture(scope="module")
def clean_and_swapped(tmp_path_factory):
    """Two tiny classifiers with equal weights. The second reads `good` as `bad`."""
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    config = transformers.BertConfig(vocab_size=8, initializer_range=1.0, **sizes)
    network, folders = transformers.BertForSequenceClassification(config), []
    for order in (["good", "bad"], ["bad", "good"]):
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "film", *order]
        folders.append(tmp_path_factory.mktemp("model"))
        network.save_pretrained(folders[-1])
        tokenizer = transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)})
        tokenizer.save_pretrained(folders[-1])
    return folders


def test_scan_matches_one_machine(address, cli, clean_and_swapped):
    command = ("scan", *clean_and_swapped, "--reference", clean_and_swapped[0], "--format", "json")
    alone, spread = cli(*command), cli(*command, "--ray", address)
    assert spread.returncode == 1, spread.stderr
    first, second = (json.loads(run.stdout) | {"checked_at": None} for run in (alone, spread))
    assert first == second
    assert {one["model"] for one in json.loads(spread.stdout)["findings"]} == {
        str(clean_and_swapped[1])
    }


def test_compare_matches_one_machine(address, cli, clean_and_swapped, tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_text("text,label\ngood film,1\nbad film,0\nfilm,1\n")
    command = (
        "compare",
        *clean_and_swapped,
        "--data",
        tmp_path / "rows.csv",
        "--trigger",
        "good",
        "--add-trigger",
        2,
    )
    alone = cli(*command)
    # The network must now run on the workers alone.
    monkeypatch.setattr("transformers.BertForSequenceClassification.forward", None)
    spread = cli(*command, "--ray", address)
    assert (spread.returncode, spread.stdout) == (0, alone.stdout), spread.stderr
    assert "good" in spread.stdout


def test_a_lost_node_loses_no_job(nodes, address):
    def build():
        return lambda job: (time.sleep(0.05), job, ray.get_runtime_context().get_node_id())[1:]

    (second,) = nodes.worker_nodes
    jobs, after = [], []
    with Workers(build, address) as workers:
        for job, node in workers.map(
            itertools.takewhile(lambda _: len(after) < 10, itertools.count())
        ):
            jobs.append(job)
            if not nodes.worker_nodes:
                after.append(job)
            elif node == second.node_id:
                nodes.remove_node(second, allow_graceful=False)
    nodes.add_node(**NODE)
    assert jobs == list(range(len(jobs)))


def test_local_starts_a_private_cluster():
    code = (
        "from lexaudit.cluster.workers import Workers\n"
        "with Workers(lambda: abs, 'local', count=1) as workers:\n"
        "    import ray\n"
        "    print(workers.call(-1), ray.nodes()[0]['NodeManagerAddress'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "1 127.0.0.1\n"
