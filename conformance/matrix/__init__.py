"""Running many stacks, and putting their reports together."""
