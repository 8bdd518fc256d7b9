"""The verbs, one a file. Each imports heavy libraries only once it is called."""
