"""What both models remember of the labels: an offset for each pair, sense and neighbour."""

from collections.abc import Mapping

from lexaudit.judge.rating.places import Place
from lexaudit.lexicon.slots import tag_of
from lexaudit.lexicon.substitutes import Synonym


def offset_keys(place: Place, synonym: Synonym) -> dict[str, float]:
    """Each with the spread that a fit expects of its offset."""
    reading, other = synonym.reading, synonym.entry.text
    part, head = reading.sense.part, reading.lemma
    pair, substitute = f"{part}|{head}>{other}", f"{part}>{other}"
    sense = f"{part}|{head}|{reading.sense.entries[0].text}"
    before, after = place.slot.before[0], place.slot.after[0]
    class_before, class_after = tag_of(before)[:2], tag_of(after)[:2]
    return {
        pair: 0.8,
        f"{min(head, other)}~{max(head, other)}": 0.6,
        substitute: 0.7,
        sense: 0.4,
        # The neighbours tell `a short distance` from `a short visit`, which alone is brief.
        f"{before}_{sense}": 0.45,
        f"{sense}_{after}": 0.45,
        f"{before}_{substitute}": 0.45,
        f"{substitute}_{after}": 0.45,
        f"{class_before}+{sense}": 0.3,
        f"{sense}+{class_after}": 0.3,
        f"{pair}+{class_after}": 0.35,
    }


def total_offset(offsets: Mapping[str, float], place: Place, synonym: Synonym) -> float:
    return sum(offsets.get(key, 0.0) for key in offset_keys(place, synonym))
