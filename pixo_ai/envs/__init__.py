"""The PettingZoo, Gymnasium and vector adapters over the table."""
