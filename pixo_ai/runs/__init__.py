"""From a config to the work to a run folder. The only folder that knows Hydra."""
