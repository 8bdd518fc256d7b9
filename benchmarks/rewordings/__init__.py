"""Natural rewordings of 300 test rows each of BANKING77 and SST-2, for reported figures only.

`tuning` rewords 540 training rows of BANKING77 that its student held out, for choosing `harden`'s
recipe.

A model wrote them with no sight of lexaudit or of any classifier. Of each row's six, two are light,
two are restructured, one is casual and one is formal.
"""

import json
import lzma
from pathlib import Path

from benchmarks.common import text_key


def rewordings_of(name: str, texts: list[str]) -> dict[str, list[str]]:
    """For those of a set's texts that have any."""
    stored = json.loads(lzma.decompress(Path(__file__).with_name(f"{name}.json.xz").read_bytes()))
    return {text: stored[key] for text in texts if (key := text_key(text)) in stored}
