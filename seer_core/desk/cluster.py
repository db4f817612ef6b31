"""The same scorer on Ray Data. Every machine needs SEER, and the images at the same paths."""

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from seer_core.desk.scoring import Job, Scored, Scorer
from seer_core.errors import SeerError

POSTS_PER_BLOCK = 32
CORES_PER_WORKER = 2


class Worker:
    def __init__(self, make_scorer: Callable[[], Scorer]) -> None:
        self.scorer = make_scorer()

    def __call__(self, block: dict[str, Any]) -> dict[str, list[bytes]]:
        scored = (self.scorer.each(pickle.loads(jobs)) for jobs in block["item"])
        return {"item": [pickle.dumps(list(results)) for results in scored]}


def on_ray(
    address: str, make_scorer: Callable[[], Scorer], jobs: Iterable[Job]
) -> Iterator[Scored]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import pyarrow
        import ray
    except ImportError:
        raise SeerError("--ray needs Ray. Install it with: pip install 'ray[data]'") from None
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise SeerError(f"There is no Ray cluster at {address}.") from error
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        remaining = iter(jobs)
        chunks = iter(lambda: list(islice(remaining, POSTS_PER_BLOCK)), [])
        # Blocks wait in Ray's object store, which spills to disk, not in this process.
        blocks: Any = [ray.put(pyarrow.table({"item": [pickle.dumps(chunk)]})) for chunk in chunks]
        if not blocks:
            return
        cores = int(ray.cluster_resources().get("CPU", 1))
        workers = max(1, min(cores // CORES_PER_WORKER, len(blocks)))
        results = ray.data.from_arrow_refs(blocks).map_batches(
            Worker,
            fn_constructor_args=[make_scorer],
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(size=workers),
            num_cpus=min(CORES_PER_WORKER, cores),
        )
        for row in results.iter_rows():
            yield from pickle.loads(row["item"])
    except ray.exceptions.RayError as error:
        raise SeerError(f"A Ray worker failed: {str(error).strip().splitlines()[-1]}") from error
    finally:
        ray.shutdown()
