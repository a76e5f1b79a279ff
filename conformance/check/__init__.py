"""`conformance check`: a user's own job, taken through its life on their own queues."""
