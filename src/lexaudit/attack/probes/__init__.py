"""Tests of the model itself: its accuracy, its noise, how much it reads, and whether it reacts."""
