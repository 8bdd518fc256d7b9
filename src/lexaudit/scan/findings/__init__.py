"""What a rule reports, and how findings are worded, grouped, located and accepted."""
