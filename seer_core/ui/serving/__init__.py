"""Starting the server, and deciding who may do what on it."""
