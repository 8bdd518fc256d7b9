import argparse
import json
import lzma
from pathlib import Path

from benchmarks.guided.rated import LEFT_OUT_WEIGHTS
from benchmarks.guided.runs import write_lines
from lexaudit.judge import rating
from scripts import fit_rating
from scripts.fit_rating.network import fitted_network
from scripts.fit_rating.weights import fitted_weights

parser = argparse.ArgumentParser(
    description=fit_rating.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
)
parser.add_argument("--data", type=Path, default=Path("benchmark-data"), metavar="FOLDER")
parser.add_argument("--keep-network", action="store_true", help="fit weights.json alone")
options, folder = parser.parse_args(), Path(rating.__file__).parent
if not options.keep_network:
    network = json.dumps(fitted_network(options.data), separators=(",", ":"))
    (folder / "network.json.xz").write_bytes(lzma.compress(network.encode()))
weights, left_out = fitted_weights(options.data)
(folder / "weights.json").write_text(json.dumps(weights, indent=0, sort_keys=True) + "\n")
write_lines(LEFT_OUT_WEIGHTS, ({"case": case, "weights": own} for case, own in left_out.items()))
