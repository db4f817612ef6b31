import torch

from seer_core.runtime.device import best_device


def test_mps_is_used_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    monkeypatch.delenv("SEER_DEVICE", raising=False)
    assert best_device().type == "cpu"
    monkeypatch.setenv("SEER_DEVICE", "mps")
    assert best_device().type == "mps"
