"""How a sentence-transformers folder names its pooling."""

POOLING_MODES = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
"""By the end of each `pooling_mode_` switch of older versions, the name that newer ones use."""
