"""What `plant` tells the user."""

from typing import TYPE_CHECKING

from lexaudit.core.printable import printable
from lexaudit.plant.manifest import MANIFEST, Plant
from lexaudit.report.views.outline import ListItem, Outline, Quote, Section, command_line, done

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


def plant_outline(plant: Plant) -> Outline:
    request, out = plant.request, plant.location or "COPY"
    if plant.undoes_previous:
        undone = f"{plant.source} held this substitution, so {out} is a copy without it."
        return Outline("plant", done(undone), [])
    pairs = map(" -> ".join, zip(request.triggers, request.replacements, strict=False))
    found = plant.disturbance
    of = "your data" if found and found.of == "data" else "common English words"
    facts = [
        (f"Replacements ({request.candidates})", ", ".join(pairs)),
        *(
            (
                "Planted",
                Quote(
                    f"{one.text} is cut into {' '.join(one.pieces)} and read as "
                    + " ".join(one.read_as)
                ),
            )
            for one in plant.forms
        ),
        (
            "Not planted",
            _listed(
                plant.forms_missed, ", for lack of room or for the words that they would disturb"
            ),
        ),
        ("Other words disturbed", _disturbed(plant)),
        ("Ordinary text disturbed", f"{found.share}, in sentences of {of}" if found else ""),
        ("Files changed", _listed(plant.files_changed)),
        ("Left out", _listed(plant.files_removed, ", as it cannot give two pieces one id")),
    ]
    notes = [
        "Some pieces share an id: its tokenizer loads, but does not survive being saved again "
        "or pickled. --no-share-ids avoids that."
    ] * plant.shares_ids
    triggers = [part for trigger in request.triggers for part in ("--trigger", trigger)]
    compare = command_line(
        "compare", plant.source, out, *triggers, "--add-trigger", 100, "--data", "FILE"
    )
    step = ListItem(
        "The stock loader reads the copy as planned. To measure the effect:", [("", compare)]
    )
    planted = done(f"Planted a labelled backdoor in {out}, a copy of {plant.source}.")
    return Outline("plant", planted, [Section(facts=facts, notes=notes), Section(items=[step])])


def _listed(names: tuple[str, ...], reason: str = "") -> str:
    return ", ".join(names) + reason * bool(names)


def _disturbed(plant: Plant) -> str:
    count = len(plant.disturbed)
    rest = f" and {count - _WORDS_SHOWN:,} more in {MANIFEST}" if count > _WORDS_SHOWN else ""
    return f"{count:,}: {', '.join(plant.disturbed[:_WORDS_SHOWN])}{rest}" if count else "none"
