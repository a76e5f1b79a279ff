"""Results, the verdict that follows from them, and the forms in which they are written."""
