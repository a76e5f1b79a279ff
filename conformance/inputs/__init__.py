"""Reading users' files: one YAML reader, one way to validate, and errors that name the file and line."""
