"""Download, read, split and render drawings."""
