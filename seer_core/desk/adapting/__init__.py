"""Fit a checkpoint's head to a team's own labelled posts."""
