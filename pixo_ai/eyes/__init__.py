"""The eyes: networks, their training and calibration, and what they make of drawings."""
