"""Drafting an adapter and a stack file from a job's manifest."""
