"""The two papers' experiments, and transfer between sources, on cached features."""
