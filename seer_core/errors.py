"""Errors whose message is written for the person using SEER."""


class SeerError(Exception):
    """Base class: the message is a plain sentence that can be shown as it is."""


class InputError(SeerError, ValueError):
    """A post, image or table that SEER cannot read."""


class CheckpointError(SeerError):
    """A checkpoint that is missing, damaged or of another format."""


class DownloadError(SeerError):
    """A pretrained model that could not be fetched or opened."""


class WorkspaceError(SeerError):
    """A workspace that is missing, damaged or of a later format."""
