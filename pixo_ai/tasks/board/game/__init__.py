"""The rules of PIXO, its board and its game record."""
