"""Moderators' decisions, and the search for posts that were seen before."""
