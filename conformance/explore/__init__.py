"""`conformance explore`: a search for sequences of ordinary actions that break a law."""
