"""Accuracies as the two papers give them, and the settings that SEER's authors chose."""

from training.studies.variants import ABLATIONS

WEIBO = (0.929, 0.802, 0.903, 0.914, 0.909, 0.912, 0.919, 0.924, 0.916, 0.925)
TWITTER = (0.931, 0.905, 0.846, 0.861, 0.885, 0.918, 0.899, 0.911, 0.915, 0.922)
PUBLISHED = {
    "weibo": dict(zip(ABLATIONS, WEIBO, strict=True)),
    "twitter": dict(zip(ABLATIONS, TWITTER, strict=True)),
    # Multimodal Dual Emotion's best detector, on another subset of Fakeddit.
    "fakeddit": {"Multimodal Dual Emotion": 0.859},
}
# λ, α and β. A source that the paper did not use takes Weibo's.
SETTINGS = {"weibo": (0.75, 0.45, 0.3), "twitter": (0.25, 0.65, 0.3)}
