"""Pages, tables and plots that every run shares, and the pooling of runs."""
