"""One post's result, as the Check and Queue tabs and the downloaded report show it."""
