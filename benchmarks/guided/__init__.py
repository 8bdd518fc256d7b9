"""The guided search beside TextAttack. See docs/benchmarks/guided.md."""
