"""The study `paper`: Gao & Roth (2012)."""
