"""The task of one drawing, for a batch of drawings: uncover regions at a price, and then guess."""
