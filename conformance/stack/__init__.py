"""What to test: the file formats that describe a stack, and the plan that they resolve to."""
