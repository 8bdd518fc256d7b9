"""What `plant` tells the user."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from lexaudit.core.printable import printable
from lexaudit.plant.manifest import MANIFEST, Plant

if TYPE_CHECKING:
    from lexaudit.plant.run import Room

_WORDS_SHOWN = 30


def render_room(room: "Room") -> str:
    def words(count: int) -> str:
        return f"{count or 'no'} word{'s' * (count != 1)}"

    verdict = f"insertable, {words(room.before)} before or {words(room.after)} after"
    verdict = verdict if room.before or room.after else "not insertable"
    ids = " ".join(map(str, room.ids))
    return printable(f"{room.trigger}: {verdict} (pieces {' '.join(room.pieces)}; ids {ids})")


def render_plant(plant: Plant, out: Path) -> str:
    request = plant.request
    if plant.undoes_previous:
        return printable(f"{plant.source} held this substitution, so {out} is a copy without it.")
    lines = [f"Planted a labelled backdoor in {out}, a copy of {plant.source}."]
    if request.kind == "substitute":
        pairs = ", ".join(
            map(" -> ".join, zip(request.triggers, request.replacements, strict=True))
        )
        lines.append(f"Replacements ({request.candidates}): {pairs}")
    lines += [
        f"  {form.text} is cut into {' '.join(form.pieces)} and read as {' '.join(form.read_as)}"
        for form in plant.forms
    ]
    if plant.forms_missed:
        missed = ", ".join(plant.forms_missed)
        lines.append(
            f"Forms not planted, for lack of room or for the words they would disturb: {missed}"
        )
    lines.append(_disturbed(plant))
    if found := plant.disturbance:
        of = "your data" if found.of == "data" else "common English words"
        lines.append(f"Ordinary text disturbed, in sentences of {of}: {found.share}")
    lines.append(f"Files changed: {', '.join(plant.files_changed)}")
    if plant.files_removed:
        lines.append(
            f"Left out, as it cannot give two pieces one id: {', '.join(plant.files_removed)}"
        )
    if plant.shares_ids:
        lines.append(
            "Some pieces share an id: its tokenizer loads, but does not survive being saved again "
            "or pickled. --no-share-ids avoids that."
        )
    triggers = [part for trigger in request.triggers for part in ("--trigger", trigger)]
    command = shlex.join(["lexaudit", "compare", plant.source, str(out), *triggers])
    lines += [
        "The stock loader reads the copy as planned. To measure the effect:",
        f"  {command} --add-trigger 100 --data FILE",
    ]
    return "\n".join(map(printable, lines))


def _disturbed(plant: Plant) -> str:
    count = len(plant.disturbed)
    if not count:
        return "Other words disturbed: none"
    rest = f" and {count - _WORDS_SHOWN:,} more in {MANIFEST}" if count > _WORDS_SHOWN else ""
    return f"Other words disturbed ({count:,}): {', '.join(plant.disturbed[:_WORDS_SHOWN])}{rest}"
