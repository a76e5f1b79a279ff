"""A proxy between controllers and the API server, which does to their requests only what a real cluster can."""
