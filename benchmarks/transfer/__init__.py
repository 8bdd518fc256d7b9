"""The experiments of Pal and Tople 2020, ours beside the paper's."""
