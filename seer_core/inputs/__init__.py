"""A post as it arrives: its limits, its text and its picture."""
