"""The one training loop: AdamW, warm-up then decay, and the best epoch by validation."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from statistics import mean
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

Step = TypeVar("Step")
WARM_UP, RECENT_STEPS = 0.08, 30


def shuffled_batches(count: int, size: int) -> list[Tensor]:
    return list(torch.randperm(count).split(size))


def batches_by_length(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Index batches of like length, to spare padding, in random order."""
    order = (torch.tensor(lengths) * (1 + 0.1 * torch.rand(len(lengths)))).argsort()
    batches = order.split(size)
    return [batches[index].tolist() for index in torch.randperm(len(batches))]


def fit(
    name: str,
    module: nn.Module,
    steps: Callable[[], Sequence[Step]],
    loss: Callable[[Step], Tensor],
    validate: Callable[[], float],
    *,
    epochs: int,
    rate: float,
    decay: float = 0.01,
    groups: list[dict[str, Any]] | None = None,
) -> None:
    """Leave `module` frozen at the last epoch where `validate` was highest."""
    module.requires_grad_(True)
    optimiser = torch.optim.AdamW(
        groups or module.parameters(), rate, weight_decay=decay, fused=True
    )
    peaks = [group["lr"] for group in optimiser.param_groups]
    best_score, best_state, recent = -torch.inf, None, deque[float](maxlen=RECENT_STEPS)
    with tqdm(desc=name) as bar:
        for epoch in range(epochs):
            module.train()
            todo = steps()
            bar.total = epochs * len(todo)
            for index, step in enumerate(todo):
                progress = (epoch + (index + 0.5) / len(todo)) / epochs
                for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                    group["lr"] = peak * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
                optimiser.zero_grad()
                with torch.enable_grad():
                    (found := loss(step)).backward()
                recent.append(found.item())
                bar.set_description(f"{name}, loss {mean(recent):.3f}", refresh=False)
                nn.utils.clip_grad_norm_(module.parameters(), 1, foreach=True)
                optimiser.step()
                bar.update()
            module.eval()
            score = validate()
            if best_state is None or score >= best_score:
                best_score, best_state = score, copy.deepcopy(module.state_dict())
            bar.set_postfix(validation=f"{score:.4f}", best=f"{best_score:.4f}", refresh=False)
    assert best_state is not None
    module.load_state_dict(best_state)
    module.requires_grad_(False)
