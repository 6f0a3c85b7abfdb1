"""What the library's options gain, as cells of the grid that are set against each other."""
