"""The kind of field in which each clique has one hidden state."""
