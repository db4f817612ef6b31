"""Open pretrained models by hub id or folder, with one error for every way that can fail."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import model_info
from huggingface_hub.utils import enable_progress_bars

from seer_core.errors import DownloadError, SeerError
from seer_core.runtime.catalogue import DOWNLOADS

HUB_SECONDS = 20


@contextmanager
def fetching(name: str, failure: type[SeerError] = DownloadError) -> Iterator[None]:
    """Report any failure to get `name` in one plain sentence."""
    try:
        yield
    # The hub clients raise OS, HTTP, JSON and safetensors errors, with no common base.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise failure(
            f"Could not download or open {name}. Check the connection to huggingface.co and try "
            f"again; if that fails, remove the damaged copy with `hf cache rm model/{name}`. "
            f"({type(error).__name__}: {cause})"
        ) from error


def disk_first(name: str, load: Callable[[bool], Any], size: str | None = None) -> Any:
    """`load(local_files_only)`. The hub is asked only for what is not on disk."""
    with fetching(name):
        if Path(name).is_dir():
            return load(True)
        with suppress(Exception):
            return load(True)
        print(f"Downloading {name}{f' ({size})' if size else ''}, once.", file=sys.stderr)
        # This fails at once without a connection, where a download retries for minutes.
        model_info(name, timeout=HUB_SECONDS)
        return load(False)


def load_frozen(model_class: Any, name: str, dtype: torch.dtype = torch.float32) -> Any:
    """A transformers model in evaluation mode."""
    # Its loading report lists heads that we leave unused on purpose.
    transformers.logging.set_verbosity_error()
    # Its own bars say nothing useful; switching them off also hides the hub's, which do.
    transformers.logging.disable_progress_bar()
    enable_progress_bars()
    settings = {"trust_remote_code": False, "dtype": dtype, "output_loading_info": True}
    model, report = disk_first(
        name,
        lambda local: model_class.from_pretrained(name, local_files_only=local, **settings),
        DOWNLOADS.get(name),
    )
    # transformers fills missing weights with random ones. Nothing here uses BERT's pooler.
    if any(not key.startswith("pooler.") for key in report["missing_keys"]):
        raise DownloadError(f"{name} lacks weights that {type(model).__name__} needs.")
    return model.eval().requires_grad_(False)


def load_tokenizer(name: str, vocabulary: int) -> Any:
    def load(local: bool) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, trust_remote_code=False, local_files_only=local
        ).backend_tokenizer
        # Without its files, as after a broken download, a tokenizer opens and knows no words.
        if tokenizer.get_vocab_size(with_added_tokens=False) < vocabulary / 2:
            raise OSError("the tokenizer's files are missing")
        return tokenizer

    return disk_first(name, load, "its tokenizer")


def hub_locator(name: str) -> str:
    """`name` as timm and open_clip spell it."""
    return f"local-dir:{name}" if Path(name).is_dir() else f"hf-hub:{name}"
