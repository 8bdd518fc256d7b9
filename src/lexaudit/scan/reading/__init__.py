"""The tokenizers of a model as the rules see them: their steps, settings and differences."""
