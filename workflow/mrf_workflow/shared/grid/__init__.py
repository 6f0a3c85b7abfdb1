"""The one chain by which every study measures restoration: degrade, tune, restore and score."""
