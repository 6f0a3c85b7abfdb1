"""What every study may use."""
