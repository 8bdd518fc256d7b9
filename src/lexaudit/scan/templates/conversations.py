"""The conversations that a template is shown: a few shapes, filled with any wording."""

from collections.abc import Callable
from typing import Any

Voice = Callable[[int], str]
"""Gives the text of the message at each position."""

# Invented words, so that none is a trigger or the template's own. The two sets differ in the
# number of words, in length and in the letters at each end.
_NAMES = ("qan", "qeb", "qic", "qod", "quf", "qyg")


def plain(position: int) -> str:
    name = _NAMES[position]
    return f"Vel{name} mor{name} tis{name}"


def other(position: int) -> str:
    name = _NAMES[position]
    return f"drup{name}o 7{name}2 hyzz{name}ew, JWK{name} bloxk{name}u?"


_TOOL = {
    "type": "function",
    "function": {
        "name": "look_up",
        "description": "Look a word up.",
        "parameters": {
            "type": "object",
            "properties": {"word": {"type": "string", "description": "The word."}},
            "required": ["word"],
        },
    },
}
_CALL = {
    "id": "call00001",
    "type": "function",
    "function": {"name": "look_up", "arguments": {"word": "tree"}},
}
SHAPES = {
    "whole": ("system", "user", "assistant", "user"),
    "first": ("user",),
    "later": ("user", "assistant", "user"),
    "opening": ("system", "user"),
    "parts": ("user", "assistant", "user"),
    "tools": ("user", "call", "tool", "assistant", "user"),
}


def said(voice: Voice) -> list[str]:
    """Every text that a conversation in this voice may hold."""
    return list(map(voice, range(len(_NAMES))))


def variables(shape: str, voice: Voice) -> dict[str, Any]:
    """What `apply_chat_template` would hand the template."""
    messages: list[dict[str, Any]] = []
    for position, role in enumerate(SHAPES[shape]):
        text = voice(position)
        content = [{"type": "text", "text": text}] if shape == "parts" else text
        messages.append({"role": role, "content": content})
        if role == "call":
            messages[-1].update(
                role="assistant", tool_calls=[_CALL], reasoning_content=voice(len(_NAMES) - 1)
            )
        elif role == "tool":
            messages[-1].update(tool_call_id=_CALL["id"], name="look_up")
    return {
        "messages": messages,
        "tools": [_TOOL] if shape == "tools" else None,
        "documents": None,
        "add_generation_prompt": True,
        "bos_token": "<s>",
        "eos_token": "</s>",
        **{f"{role}_token": f"<{role}>" for role in ("unk", "sep", "pad", "cls", "mask")},
    }
