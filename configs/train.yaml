defaults:
  - run
  - table
  - data: embedded
  - _self_
  - experiment: ppo  # or selfplay, league, recurrent, pixels, best_response, pretrained, eyes
  - setting: printed

name: ppo
steps: 1_500_000  # a policy's decisions, or the eyes' batches
opponents: [greedy]  # agents, self and past; with several, the harder ones come more often
baselines: [random, greedy, threshold, information, tactician]  # shown beside the policy, against the same field
threads: null  # torch's; by default, as many as there are cores
precision: auto  # bfloat16 where the hardware has it, or float32
checkpoint_seconds: 15

ppo:
  start: null  # a policy to start from, at its own width: pretrained, or a run folder
  imitate: null  # an agent to imitate first
  imitate_share: 0.1  # of the steps
  seats: null  # those that it learns from against fixed agents; by default one, drawn for each game
  player_counts: null  # a list to take in turn, for a policy that plays at any table
  width: 64
  recurrent: false
  sight: null  # eyes whose network it starts from, to read the sheets itself
  copies: 0  # distorted copies of each training drawing, against memorising; needs the drawings
  games: 1024  # seats' games in a batch
  horizon: 300  # turns after which a training game is cut off, and its value bootstrapped
  epochs: 1
  minibatch: 2048
  learning_rate: 4.0e-3  # falls to 0
  gamma: 1.0
  afterstates: true  # the critic also judges the table as a seat leaves it
  lookahead: true  # and the table after each action that it might have played; needs afterstates
  gae_lambda: 0.0  # for advantages
  value_lambda: 0.1  # for the critic's targets
  clip: 0.2
  entropy: 0.01  # moves evenly to final_entropy
  final_entropy: 0.002
  value_weight: 30.0
  shaping: 0.0  # the weight of a potential: the seat's lead, in laps

vision:  # for experiment=eyes
  size: 48
  width: 64
  joined: 512
  batch: 384
  views: null  # of each drawing in a batch; by default 4, or 1 for a torchvision model
  learning_rate: 6.0e-3
  weight_decay: 0.1
  augment: 1.3
  mirror: 0.4
  device: auto  # cuda, mps or cpu
