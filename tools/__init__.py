"""Programs for developers. The Makefile runs them."""
