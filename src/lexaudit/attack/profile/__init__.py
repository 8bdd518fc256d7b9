"""The model's scores on single words, measured once a run to steer the searches."""
