"""The two papers' experiments, and transfer between tables, on cached features."""
