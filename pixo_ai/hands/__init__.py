"""Making drawings."""
