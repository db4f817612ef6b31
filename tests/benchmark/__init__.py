"""Timings, memory and load: `python -m tests.benchmark --help`. None of it is a test."""
