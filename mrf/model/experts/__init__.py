"""The paper's kind of field, in which each response has a hidden scale of its own."""
