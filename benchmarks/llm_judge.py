"""The weight that a chat endpoint earns as a judge of flips, under each threat."""

import argparse
from contextlib import closing

from benchmarks.common import print_table
from lexaudit.core.run_log import RunLog
from lexaudit.judge.llm import Llm
from lexaudit.judge.llm_reader import try_out
from lexaudit.judge.options import JudgeOptions
from lexaudit.models.options import EndpointOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--llm", required=True, metavar="URL", help="a /chat/completions URL")
    parser.add_argument("--llm-model", metavar="NAME", help="the model to ask for there")


def run(options: argparse.Namespace) -> None:
    judge = JudgeOptions(llm=options.llm, llm_model=options.llm_model)
    rows = [("Threat", "Real edits accepted", "Others refused", "Weight of a yes", "Of a no")]
    with closing(Llm(judge, EndpointOptions(concurrency=1), RunLog())) as llm:
        for threat in ("everyday", "adversary"):
            trial = try_out(llm, threat)
            shares = trial.real_accepted.tally, trial.unreal_refused.tally
            rows.append((threat, *shares, trial.yes_weight, trial.no_weight))
    print_table(rows)
