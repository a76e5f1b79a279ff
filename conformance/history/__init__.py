"""Recording every change that the API server shows, and judging that record."""
