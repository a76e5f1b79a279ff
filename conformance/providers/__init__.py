"""Providers turn a plan into running clusters."""
