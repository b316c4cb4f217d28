seed: 0
out: null     # a new folder for the run; by default under runs/
resume: null  # a run folder to go on with

# Hydra writes nothing of its own but a sweep's summary. Runs make their folders themselves, and never share one.
hydra:
  output_subdir: null
  job: {chdir: false}
  run: {dir: .}
  sweep:
    subdir: ${hydra.job.num}
defaults:
  - _self_
  - override hydra/job_logging: none
