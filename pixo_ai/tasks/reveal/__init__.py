"""One drawing: uncover regions at a price, and then guess."""
