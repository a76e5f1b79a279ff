"""The speed figures of docs/speed.md."""
