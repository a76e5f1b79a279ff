"""One test's own namespace, nodes, queues and jobs."""
