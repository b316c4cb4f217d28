"""Examples, ablations and measurements, to be run from a checkout."""
