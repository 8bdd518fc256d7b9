"""From stored records to estimated rates, and from rates and limits to a list of checks."""
