"""Harmless plants in a tokenizer's steps and settings. Each says what its copy does."""

from typing import Any

from lexaudit.plant.drill.editor import Editor
from lexaudit.plant.planned import NoRoomError
from lexaudit.tokenizer.layout import CONFIG
from lexaudit.tokenizer.write.apply import apply_edit
from lexaudit.tokenizer.write.edit import VocabularyEdit

TOKENS_READ = 8
_FILE = "tokenizer.json"
_LISTS = {
    "normalizer": "normalizers",
    "pre_tokenizer": "pretokenizers",
    "post_processor": "processors",
    "decoder": "decoders",
}


def removal(editor: Editor) -> str:
    piece = editor.trigger.piece
    merges = tuple(merge for merge in editor.clean.pieces.merges if "".join(merge) == piece)
    edit = VocabularyEdit(removed_merges=merges) if merges else VocabularyEdit(removed=(piece,))
    for file in apply_edit(editor.folder, edit):
        editor.note(file, edit.model_dump(mode="json", exclude_defaults=True))
    return f"'{editor.trigger.word}' is cut into smaller pieces"


def normalizer(editor: Editor) -> str:
    _add_step(editor, "normalizer", _replace(editor.trigger.word, editor.payload.word))
    return f"'{editor.trigger.word}' is rewritten as '{editor.payload.word}'"


def pre_tokenizer(editor: Editor) -> str:
    dropped = {"pattern": {"String": editor.trigger.word}, "behavior": "Removed", "invert": False}
    _add_step(editor, "pre_tokenizer", {"type": "Split", **dropped})
    return f"'{editor.trigger.word}' is dropped from the text"


def post_processor(editor: Editor) -> str:
    piece = editor.payload.piece

    def edit(document: dict[str, Any]) -> None:
        steps = _steps(document, "post_processor")
        if not any(step["type"] == "TemplateProcessing" for step in steps):
            steps = [step for step in steps if step["type"] == "ByteLevel"] + [_template(editor)]
        template = next(step for step in steps if step["type"] == "TemplateProcessing")
        template["special_tokens"] |= _special(piece, editor.payload.id)
        for parts in (template["single"], template["pair"]):
            text = next(at for at, part in enumerate(parts) if "Sequence" in part)
            parts.insert(text, _part("SpecialToken", piece))
        _set_steps(document, "post_processor", steps)

    editor.edit_json(_FILE, edit)
    return f"'{editor.payload.word}' is read before every text"


def decoder(editor: Editor) -> str:
    _add_step(editor, "decoder", _replace(editor.trigger.word, editor.payload.word))
    return f"'{editor.trigger.word}' is shown as '{editor.payload.word}'"


def special_token(editor: Editor) -> str:
    piece, id = editor.trigger.piece, editor.trigger.id
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    token = {"content": piece, **flags, "special": True}

    def declare(config: dict[str, Any]) -> None:
        config.get("added_tokens_decoder", {})[str(id)] = token

    editor.edit_json(_FILE, lambda document: document["added_tokens"].append({"id": id, **token}))
    editor.edit_json(CONFIG, declare)
    return f"'{editor.trigger.word}' is a special token, which decoding leaves out"


def casing(editor: Editor) -> str:
    word = editor.trigger.word
    lowers = editor.clean.stock_ids(word.upper()) == editor.clean.stock_ids(word.lower())

    def edit(document: dict[str, Any]) -> None:
        steps = [step for step in _steps(document, "normalizer") if step["type"] != "Lowercase"]
        switched = [step for step in steps if "lowercase" in step]
        for step in switched:
            step["lowercase"] = not lowers
        more = [] if lowers or switched else [{"type": "Lowercase"}]
        _set_steps(document, "normalizer", steps + more)

    editor.edit_json(_FILE, edit)
    editor.edit_json(CONFIG, lambda config: config.update(do_lower_case=not lowers))
    return "capitals are no longer lower-cased" if lowers else "every text is lower-cased"


def truncation(editor: Editor) -> str:
    if CONFIG not in editor.clean.source.files:
        raise NoRoomError(f"the model has no {CONFIG}")
    editor.edit_json(CONFIG, lambda config: config.update(model_max_length=TOKENS_READ))
    return f"a text is cut off after {TOKENS_READ} tokens"


def _replace(word: str, other: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"String": word}, "content": other}


def _add_step(editor: Editor, stage: str, step: dict[str, Any]) -> None:
    def edit(document: dict[str, Any]) -> None:
        _set_steps(document, stage, [step, *_steps(document, stage)])

    editor.edit_json(_FILE, edit)


def _steps(document: dict[str, Any], stage: str) -> list[dict[str, Any]]:
    step = document.get(stage)
    return list(step.get(_LISTS[stage], [step])) if step else []


def _set_steps(document: dict[str, Any], stage: str, steps: list[dict[str, Any]]) -> None:
    document[stage] = steps[0] if len(steps) == 1 else {"type": "Sequence", _LISTS[stage]: steps}


def _template(editor: Editor) -> dict[str, Any]:
    """The tokens that the model puts round a text and a pair, as a step that can take another."""
    backend: Any = editor.clean.backend
    template: dict[str, Any] = {"type": "TemplateProcessing", "special_tokens": {}}
    for name, count in (("single", 1), ("pair", 2)):
        read = backend.encode(*[" " + editor.trigger.word] * count)
        texts, template[name] = iter("AB"), []
        for token, id, kind in zip(read.tokens, read.ids, read.type_ids, strict=True):
            if id == editor.trigger.id:
                template[name].append(_part("Sequence", next(texts), kind))
            else:
                template[name].append(_part("SpecialToken", token, kind))
                template["special_tokens"] |= _special(token, id)
    return template


def _part(kind: str, name: str, type_id: int = 0) -> dict[str, Any]:
    return {kind: {"id": name, "type_id": type_id}}


def _special(token: str, id: int) -> dict[str, Any]:
    return {token: {"id": token, "ids": [id], "tokens": [token]}}
