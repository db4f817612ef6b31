"""The fast path on a CPU: int8 ONNX graphs of frozen modules, built on first use and cached."""

import gc
import hashlib
import inspect
import io
import logging
import sys
import warnings
import zlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

import torch
from platformdirs import user_cache_path
from torch import Tensor, nn

from seer_core.runtime import int8
from seer_core.runtime.files import replacing
from seer_core.runtime.onnx_sessions import session

# Weights and activations get a scale for each block of this many values. One scale a tensor is
# twice as fast, but leaves 12% of error in Swin's pooled features, which changes verdicts.
BLOCK = 64
OPSET = 20
Inputs = tuple[Tensor, ...]


class Graph:
    """A module for inference. It keeps no reference to the module."""

    def __init__(self, source: str | bytes, threads: int) -> None:
        self.session = session(source, threads)
        self.names = [each.name for each in self.session.get_inputs()]

    def __call__(self, *inputs: Tensor) -> Inputs:
        """The module's outputs, as a tuple even if there is one."""
        arrays = (tensor.contiguous().numpy() for tensor in inputs)
        outputs = self.session.run(None, dict(zip(self.names, arrays, strict=True)))
        return tuple(map(torch.from_numpy, outputs))


def graph_of(
    module: nn.Module,
    example: Inputs,
    threads: int,
    varying: Sequence[Sequence[int]] = (),
    typical: Callable[[], Inputs] | None = None,
) -> Graph | None:
    """None if it cannot be built, and the caller then runs `module` itself.

    `varying` lists each input's dimensions that may differ from the example's. With `typical`
    inputs to measure, the graph takes the faster products of `int8.py`.
    """
    # The exporter ends by giving every part the mode of `module`, which could turn dropout on.
    module.eval()
    recipe = inspect.getsource(int8) if typical else f"int8 blocks of {BLOCK}"
    digest = hashlib.sha256(f"{recipe} {inspect.getsource(type(module))} {module}".encode())
    for tensor in module.state_dict().values():
        digest.update(tensor.contiguous().flatten().view(torch.uint8).numpy().data)
    file = user_cache_path("seer", appauthor=False) / f"{digest.hexdigest()[:24]}.onnx"
    # Neither ONNX Runtime's errors nor the exporter's share a base.
    with suppress(Exception):
        if file.with_suffix(".crc").read_text() == _checksum(file):
            return Graph(str(file), threads)
    print("Building an int8 graph of an encoder, once.", file=sys.stderr)
    try:
        return Graph(_stored(file, _build(module, example, varying, typical)), threads)
    except Exception as error:
        print(f"That failed ({type(error).__name__}), so it runs in fp32.", file=sys.stderr)
        return None


def _checksum(file: Path) -> str:
    """A flipped weight loads without complaint, and changes results."""
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(2**22):
            total = zlib.crc32(block, total)
    return str(total)


def _stored(file: Path, graph: bytes) -> str | bytes:
    """On a read-only disk the graph serves this run alone, and its session keeps the bytes."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file.with_suffix(".crc")) as checksum, replacing(file) as unfinished:
            unfinished.write_bytes(graph)
            checksum.write_text(str(zlib.crc32(graph)))
    except OSError:
        return graph
    return str(file)


def _build(
    module: nn.Module,
    example: Inputs,
    varying: Sequence[Sequence[int]],
    typical: Callable[[], Inputs] | None,
) -> bytes:
    names, exported = [f"input{number}" for number in range(len(example))], io.BytesIO()
    with (
        warnings.catch_warnings(),
        torch.no_grad(),
        int8.quantising(module, typical()) if typical else nullcontext(),
    ):
        warnings.simplefilter("ignore")
        # The tracing exporter takes seconds, where torch.export takes most of a minute.
        torch.onnx.export(
            module,
            example,
            exported,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=names,
            dynamic_axes=dict(zip(names, map(list, varying), strict=False)),
        )
    # The exporter leaves copies of the weights in reference cycles.
    gc.collect()
    return exported.getvalue() if typical else _in_blocks(exported.getvalue())


def _in_blocks(graph: bytes) -> bytes:
    import onnx

    # On import it has every library log to the terminal, unless logging has a handler.
    logging.root.addHandler(placeholder := logging.NullHandler())
    from onnxruntime.quantization import matmul_nbits_quantizer as quantizer

    logging.root.removeHandler(placeholder)
    quantizer.logger.setLevel(logging.ERROR)
    settings = quantizer.DefaultWeightOnlyQuantConfig(
        block_size=BLOCK, is_symmetric=True, accuracy_level=4, bits=8
    )
    work = quantizer.MatMulNBitsQuantizer(onnx.load_from_string(graph), algo_config=settings)
    work.process()
    return bytes(work.model.model.SerializeToString())
