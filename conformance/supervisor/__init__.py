"""The one process that owns a stack and leases it to the tests of every xdist worker."""
