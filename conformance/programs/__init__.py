"""Getting, building and caching the programs and manifests of a plan."""
