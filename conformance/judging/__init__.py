"""Whether a subject broke its promise, whose fault that is, and what follows for the verdict.

All here are pure functions over a `Recording` or over results. Nothing waits or talks to a cluster, so every decision
can be replayed from a history file.
"""
