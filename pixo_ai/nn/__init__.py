"""What all torch code shares: devices, precision, Muon and checkpoints."""
