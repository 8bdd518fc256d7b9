"""Runs `audit` in whichever version of lexaudit is on the path, for each job in a pickled list."""

import json
import pickle
import sys
import time
from pathlib import Path

import lexaudit

if __name__ == "__main__":
    for model, rows, options, out in pickle.loads(Path(sys.argv[1]).read_bytes()):
        # As on the peer's side, loading libraries and models is not timed.
        lexaudit.audit(model, rows[:4], budget=6, profile_queries=5)
        started = time.process_time()
        lexaudit.audit(model, rows, out=out, **options)
        Path(out, "cpu.json").write_text(json.dumps(time.process_time() - started))
