"""Reading what a function or an endpoint returns: scores, spans or a ranking."""
