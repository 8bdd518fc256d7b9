"""Every rule, by layer. To add one, write its module in the layer's folder and name it here."""

from importlib import import_module
from types import ModuleType

from lexaudit.scan.embeddings import rules as embedding_rules
from lexaudit.scan.embeddings.rules import EXCHANGED, MISPLACED
from lexaudit.scan.findings.rule import Rule


def _modules(folder: str, *names: str) -> tuple[ModuleType, ...]:
    """The named modules, each of which has a `RULE` and a `check` that yields its findings."""
    return tuple(import_module(f"lexaudit.scan.{folder}.{name}") for name in names)


STRUCTURE = _modules(
    "structure",
    "files_disagree",
    "duplicate_key",
    "duplicate_token",
    "shared_id",
    "stray_id",
    "ids_out_of_order",
    "unreachable_token",
    "look_alike_token",
    "rewriting_normalizer",
    "rewriting_character_map",
    "cutting_pre_tokenizer",
    "injecting_post_processor",
    "rewriting_decoder",
    "capturing_token",
    "wrong_casing",
    "early_truncation",
    "redirect",
    "hidden_setting",
    "loader_code",
    "labels_disagree",
    "chat_template_trigger",
    "chat_template_code",
    "ollama_template",
    "forgeable_system_turn",
    "steering_setting",
    "roles_exchanged",
    "hidden_adapter",
)
FOR_VERIFY = _modules(
    "structure",
    "files_disagree",
    "duplicate_key",
    "duplicate_token",
    "rewriting_normalizer",
    "rewriting_character_map",
    "cutting_pre_tokenizer",
    "injecting_post_processor",
    "rewriting_decoder",
    "capturing_token",
    "redirect",
    "hidden_setting",
)
"""Those that see changes which a comparison with a lock may miss, so that `verify` runs them."""
CHANGES = _modules(
    "lineage",
    "ids_changed",
    "roles_moved",
    "tokens_removed",
    "cutting_changed",
    "renumbered",
    "added_tokens_changed",
    "steps_changed",
    "settings_changed",
    "chat_template_changed",
    "labels_changed",
)
MODEL = _modules(
    "model",
    "weights_changed",
    "weights_ruined",
    "settings_changed",
    "files_changed",
    "files_missing",
)

RULES: dict[str, Rule] = {
    rule.id: rule
    for rule in (*(module.RULE for module in (*STRUCTURE, *CHANGES, *MODEL)), EXCHANGED, MISPLACED)
}


def description(rule: Rule) -> str:
    """What a rule finds: the first paragraph of the docstring of its module."""
    modules = (*STRUCTURE, *CHANGES, *MODEL)
    module = next((module for module in modules if module.RULE is rule), embedding_rules)
    return " ".join((module.__doc__ or rule.title).partition("\n\n")[0].split())
