"""People in a browser: the table, studies, and reports on both."""
