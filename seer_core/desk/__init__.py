"""Moderators' work: decisions, review, scoring tables and adapting."""
