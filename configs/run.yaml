# What every command shares. The keys' defaults are those of the classes that take them: `pixo train --help` lists them.
defaults:
  - _self_
  - override hydra/job_logging: none

# Hydra writes nothing of its own but a sweep's summary. Runs make their folders themselves, and never share one.
hydra:
  output_subdir: null
  job: {chdir: false}
  run: {dir: .}
  sweep:
    dir: .
    subdir: ${hydra.job.num}
