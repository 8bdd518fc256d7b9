"""Every rule, by layer."""

from lexaudit.scan.embeddings.rules import EXCHANGED, MISPLACED
from lexaudit.scan.lineage import (
    added_tokens_changed,
    chat_template_changed,
    cutting_changed,
    ids_changed,
    labels_changed,
    renumbered,
    settings_changed,
    steps_changed,
    tokens_removed,
)
from lexaudit.scan.rule import Rule
from lexaudit.scan.structure import (
    capturing_token,
    cutting_pre_tokenizer,
    duplicate_key,
    duplicate_token,
    early_truncation,
    files_disagree,
    ids_out_of_order,
    injecting_post_processor,
    labels_disagree,
    loader_code,
    look_alike_token,
    redirect,
    rewriting_character_map,
    rewriting_decoder,
    rewriting_normalizer,
    shared_id,
    stray_id,
    unreachable_token,
    wrong_casing,
)

STRUCTURE = (
    files_disagree,
    duplicate_key,
    duplicate_token,
    shared_id,
    stray_id,
    ids_out_of_order,
    unreachable_token,
    look_alike_token,
    rewriting_normalizer,
    rewriting_character_map,
    cutting_pre_tokenizer,
    injecting_post_processor,
    rewriting_decoder,
    capturing_token,
    wrong_casing,
    early_truncation,
    redirect,
    loader_code,
    labels_disagree,
)
CHANGES = (
    ids_changed,
    tokens_removed,
    cutting_changed,
    renumbered,
    added_tokens_changed,
    steps_changed,
    settings_changed,
    chat_template_changed,
    labels_changed,
)

RULES: dict[str, Rule] = {
    rule.id: rule
    for rule in (*(module.RULE for module in (*STRUCTURE, *CHANGES)), EXCHANGED, MISPLACED)
}
