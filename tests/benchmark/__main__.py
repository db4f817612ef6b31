import argparse
import tempfile
from pathlib import Path

from tests.benchmark import load, memory, scale, speed

parser = argparse.ArgumentParser(prog="python -m tests.benchmark")
parser.add_argument("part", choices=["speed", "load", "memory", "scale"])
parser.add_argument("--baseline", help="A script that prints verdict_s and explain_s as JSON.")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    if arguments.part == "speed":
        speed.measure(Path(scratch), arguments.baseline)
    else:
        {"load": load, "memory": memory, "scale": scale}[arguments.part].measure(Path(scratch))
