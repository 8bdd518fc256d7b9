"""Measuring what a suspect model does differently from a clean one."""
