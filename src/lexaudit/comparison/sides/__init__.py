"""Each kind of model, as one side of a comparison."""
