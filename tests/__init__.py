"""A real package, so that it is found before the one of this name that Pgx installs."""
