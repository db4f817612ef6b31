"""The text stage: the one part of training that wants a GPU, and needs no picture."""
