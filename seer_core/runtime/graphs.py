"""The fast path on a CPU: int8 ONNX graphs of frozen modules, built on first use and cached."""

import gc
import hashlib
import io
import logging
import sys
import warnings
from contextlib import suppress

import torch
from platformdirs import user_cache_path
from torch import Tensor, nn

from seer_core.runtime.files import replacing
from seer_core.runtime.onnx_sessions import session

# Weights and activations get a scale for each block of this many values. One scale a tensor is
# twice as fast, but leaves 12% of error in Swin's pooled features, which changes verdicts.
BLOCK = 64
RECIPE = f"int8 blocks of {BLOCK}"


class Graph:
    """`module` for inference. With `ragged`, the first two dimensions of each input may vary."""

    def __init__(
        self, module: nn.Module, example: tuple[Tensor, ...], threads: int, ragged: bool = False
    ) -> None:
        self.names = [f"input{number}" for number in range(len(example))]
        # The exporter ends by giving every part the mode of `module`, which could turn dropout on.
        module.eval()
        digest = hashlib.sha256(f"{RECIPE} {module}".encode())
        for tensor in module.state_dict().values():
            digest.update(tensor.contiguous().numpy().data)
        file = user_cache_path("seer", appauthor=False) / f"{digest.hexdigest()[:24]}.onnx"
        # A file that is missing or damaged is built again; ONNX Runtime's errors share no base.
        try:
            self.session = session(str(file), threads)
        except Exception:
            graph = self._build(module, example, ragged)
            self.session = session(graph, threads)
            # The exporter leaves copies of the weights in reference cycles.
            gc.collect()
            # On a read-only disk the graph serves this run alone.
            with suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                with replacing(file) as unfinished:
                    unfinished.write_bytes(graph)

    def __call__(self, *inputs: Tensor) -> Tensor:
        arrays = (tensor.contiguous().numpy() for tensor in inputs)
        return torch.from_numpy(
            self.session.run(None, dict(zip(self.names, arrays, strict=True)))[0]
        )

    def _build(self, module: nn.Module, example: tuple[Tensor, ...], ragged: bool) -> bytes:
        import onnx

        # On import it has every library log to the terminal, unless logging has a handler.
        logging.root.addHandler(placeholder := logging.NullHandler())
        from onnxruntime.quantization import matmul_nbits_quantizer as quantizer

        logging.root.removeHandler(placeholder)

        print("Building an int8 graph of an encoder, once.", file=sys.stderr)
        exported = io.BytesIO()
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            # The tracing exporter takes seconds, where torch.export takes most of a minute.
            torch.onnx.export(
                module,
                example,
                exported,  # type: ignore[arg-type]
                dynamo=False,
                input_names=self.names,
                dynamic_axes={name: {0: "rows", 1: "length"} for name in self.names if ragged},
            )
        quantizer.logger.setLevel(logging.ERROR)
        settings = quantizer.DefaultWeightOnlyQuantConfig(
            block_size=BLOCK, is_symmetric=True, accuracy_level=4, bits=8
        )
        work = quantizer.MatMulNBitsQuantizer(
            onnx.load_from_string(exported.getvalue()), algo_config=settings
        )
        work.process()
        return bytes(work.model.model.SerializeToString())
