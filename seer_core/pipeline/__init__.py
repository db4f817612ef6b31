"""From a post to a calibrated log-odds of fake, and the checkpoint that holds the weights."""
