"""Tables of posts and their archives, as people save and open them."""
