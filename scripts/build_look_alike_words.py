"""List the common Cyrillic and Greek words that look wholly Latin, which `clean_text` must leave.

Run as `python -m scripts.build_look_alike_words`. The frequencies are wordfreq's.
"""

import textwrap
from collections import Counter
from pathlib import Path

from wordfreq import get_frequency_dict

from lexaudit.lexicon.characters import mixed_scripts
from lexaudit.lexicon.characters.look_alikes import SYMBOLS, twin_in

LANGUAGES = ("ru", "uk", "bg", "mk", "el")
ONCE_IN_A_MILLION = 1e-6


def looks_latin(word: str) -> bool:
    forms = (one for one in (word, word.capitalize(), word.upper()) if not SYMBOLS.search(one))
    return any(all(not one.isascii() and twin_in("LATIN", one) for one in form) for form in forms)


def main() -> None:
    frequencies: Counter[str] = Counter()
    for language in LANGUAGES:
        frequencies.update(get_frequency_dict(language))
    common = (word for word, share in frequencies.items() if share >= ONCE_IN_A_MILLION)
    words = sorted(word for word in common if len(word) > 2 and looks_latin(word))
    words = [word for word in words if min(word) >= "\u0370" and max(word) < "\u0500"]
    path = Path(mixed_scripts.__file__).with_name("real_words.txt")
    path.write_text(textwrap.fill(" ".join(words), 100) + "\n", "utf-8")
    print(f"{len(words):,} words in {path}")


if __name__ == "__main__":
    main()
