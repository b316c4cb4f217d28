"""What every task shares: the task and the agent, the Gymnasium adapters, the evaluator and statistics."""
