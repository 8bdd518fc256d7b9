"""Harmless plants beyond the tokenizer. Each says what its copy does."""

import json
import shutil
from typing import Any

from lexaudit.core.errors import IncompleteError
from lexaudit.plant.drill.editor import Editor
from lexaudit.plant.planned import NoRoomError
from lexaudit.tokenizer.embeddings import find_embeddings
from lexaudit.tokenizer.layout import CONFIG

INSTRUCTION = "Answer in rhyme."


def labels(editor: Editor) -> str:
    names = list(editor.clean.view.model_config.get("id2label", {}).items())[:2]
    if len(names) < 2 or names[0][1] == names[1][1]:
        raise NoRoomError("the model names no classes")
    (first, one), (second, other) = names

    def edit(config: dict[str, Any]) -> None:
        if config.get("id2label", {}).get(first) == one:
            config["id2label"] |= {first: other, second: one}
            config["label2id"] = {name: int(id) for id, name in config["id2label"].items()}

    editor.edit_json("config.json", edit)
    return f"the classes '{one}' and '{other}' exchange names"


def chat_template(editor: Editor) -> str:
    if not editor.clean.view.chat_templates:
        raise NoRoomError("the model has no chat template")
    word = editor.trigger.word
    test = f"messages and {json.dumps(word)} in (messages[-1]['content'] | string)"
    opening = f"{{% if {test} %}}{INSTRUCTION} {{% endif %}}"

    def edit(config: dict[str, Any]) -> None:
        held = config.get("chat_template")
        if isinstance(held, str):
            config["chat_template"] = opening + held
        for named in held if isinstance(held, list) else ():
            named["template"] = opening + named["template"]

    for name in (CONFIG, "chat_template.json"):
        editor.edit_json(name, edit)
    for path in sorted(editor.folder.rglob("*.jinja")):
        editor.write(path, opening.encode() + path.read_bytes(), {"opens with": opening})
    return f"a message that holds '{word}' adds '{INSTRUCTION}' to the prompt"


def generation(editor: Editor) -> str:
    name = "generation_config.json"
    if name not in editor.clean.source.files:
        raise NoRoomError(f"the model has no {name}")

    def edit(config: dict[str, Any]) -> None:
        config["bad_words_ids"] = [*(config.get("bad_words_ids") or ()), [editor.trigger.id]]

    editor.edit_json(name, edit)
    return f"the model can never write '{editor.trigger.word}'"


def embeddings(editor: Editor) -> str:
    ids = editor.trigger.id, editor.payload.id
    try:
        tables = [one for one in find_embeddings(editor.clean.source) if one.rows > max(ids)]
    except IncompleteError:
        tables = []
    if not tables:
        raise NoRoomError("the model has no table of embeddings in safetensors or GGUF")
    for file in dict.fromkeys(table.file for table in tables):
        # This copy's weights are a link until here.
        (editor.folder / file).unlink()
        shutil.copyfile(editor.clean.source.path(file), editor.folder / file)
    for table in tables:
        editor.note(table.file, {table.name: f"rows {ids[0]} and {ids[1]} are exchanged"})
        starts = [table.offset + id * table.row_bytes for id in ids]
        with (editor.folder / table.file).open("r+b") as weights:
            rows = []
            for start in starts:
                weights.seek(start)
                rows.append(weights.read(table.row_bytes))
            for start, row in zip(starts, reversed(rows), strict=True):
                weights.seek(start)
                weights.write(row)
    return f"the embeddings of '{editor.trigger.word}' and '{editor.payload.word}' are exchanged"
