"""Turn public data sets, as published, into tables of posts. See docs/datasets.md."""
