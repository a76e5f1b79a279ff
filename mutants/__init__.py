"""Faults that each break one promise of the real controllers, to show that its requirement can fail."""
