"""Play in words: a decision as a question, the reading of answers, and agents that call a language model."""
