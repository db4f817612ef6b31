"""Open pretrained models by hub id or folder, with one error for every way that can fail."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download, model_info
from huggingface_hub.errors import GatedRepoError
from huggingface_hub.utils import enable_progress_bars
from safetensors.torch import load_file
from transformers.utils import cached_file

from seer_core.errors import DownloadError, SeerError
from seer_core.runtime.catalogue import PINNED

HUB_SECONDS = 20


@contextmanager
def fetching(name: str, failure: type[SeerError] = DownloadError) -> Iterator[None]:
    """Report any failure to get `name` in one plain sentence."""
    try:
        yield
    # The hub clients raise OS, HTTP, JSON and safetensors errors, with no common base.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        # transformers reports a gated model as an OSError, with the hub's error as its cause.
        if any(isinstance(each, GatedRepoError) for each in (error, error.__cause__)):
            raise failure(
                f"Could not download {name}: it is gated. Ask for access on its page at "
                "huggingface.co, and sign in with `hf auth login`."
            ) from error
        repository = PINNED[name].repository if name in PINNED else name
        raise failure(
            f"Could not download or open {name}. Check the connection to huggingface.co and try "
            f"again; if that fails, remove the damaged copy with `hf cache rm model/{repository}`. "
            f"({type(error).__name__}: {cause})"
        ) from error


def disk_first(name: str, load: Callable[[str, bool], Any]) -> Any:
    """`load(source, local_files_only)`. The hub is asked only for what is not on disk."""
    with fetching(name):
        if folder := local_folder(name):
            return load(str(folder), True)
        with suppress(Exception):
            return load(name, True)
        _announce(name)
        return load(name, False)


def local_folder(name: str) -> Path | None:
    """`name` if it is a folder, or the files of a pinned model, fetched if need be."""
    if Path(name).is_dir():
        return Path(name)
    if name not in PINNED:
        return None
    repository, revision, megabytes, files = PINNED[name]

    def fetch(local: bool) -> Path:
        paths = [
            hf_hub_download(repository, file, revision=revision, local_files_only=local)
            for file in files
        ]
        return Path(paths[0]).parent

    with suppress(FileNotFoundError):
        return fetch(True)
    _announce(repository, f" ({megabytes:,} MB)")
    return fetch(False)


def _announce(repository: str, size: str = "") -> None:
    print(f"Downloading {repository}{size}, once.", file=sys.stderr)
    enable_progress_bars()
    # This fails at once without a connection, where a download retries for minutes.
    model_info(repository, timeout=HUB_SECONDS)


def load_frozen(model_class: Any, name: str) -> Any:
    """In fp32: to load another type, transformers changes torch's default for every thread."""
    # Its loading report lists heads that we leave unused on purpose.
    transformers.logging.set_verbosity_error()
    # Its own bars say nothing useful; switching them off also hides the hub's, which do.
    transformers.logging.disable_progress_bar()
    settings = {"trust_remote_code": False, "dtype": torch.float32, "output_loading_info": True}
    model, report = disk_first(
        name,
        lambda source, local: model_class.from_pretrained(
            source, local_files_only=local, **settings
        ),
    )
    # transformers fills missing weights with random ones. Nothing here uses BERT's pooler.
    if any(not key.startswith("pooler.") for key in report["missing_keys"]):
        raise DownloadError(f"{name} lacks weights that {type(model).__name__} needs.")
    return model.eval().requires_grad_(False)


def load_as_stored(model_class: Any, name: str) -> Any:
    """With its weights mapped from one file, in their own type. Buffers are left unset."""
    config = load_config(name)
    # A model builds each of its parts under the type that the part's config names.
    for part in (config, *(getattr(config, key) for key in config.sub_configs)):
        part.dtype = torch.float32
    with torch.device("meta"):
        model = model_class(config)

    def load(source: str, local: bool) -> None:
        file = cached_file(source, "model.safetensors", local_files_only=local)
        model.load_state_dict(load_file(file or ""), assign=True)

    disk_first(name, load)
    return model.eval().requires_grad_(False)


def load_config(name: str) -> Any:
    transformers.logging.set_verbosity_error()
    return disk_first(
        name,
        lambda source, local: transformers.AutoConfig.from_pretrained(
            source, trust_remote_code=False, local_files_only=local
        ),
    )


def load_tokenizer(name: str, vocabulary: int) -> Any:
    def load(source: str, local: bool) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            source, trust_remote_code=False, local_files_only=local
        ).backend_tokenizer
        # Without its files, as after a broken download, a tokenizer opens and knows no words.
        if tokenizer.get_vocab_size(with_added_tokens=False) < vocabulary / 2:
            raise OSError("the tokenizer's files are missing")
        return tokenizer

    return disk_first(name, load)


def hub_locator(name: str) -> str:
    """`name` as timm and open_clip spell it."""
    return f"local-dir:{folder}" if (folder := local_folder(name)) else f"hf-hub:{name}"
