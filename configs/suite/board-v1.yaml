# Twelve tables of the board game. It is frozen: any change is a new suite, with a new name.
name: board-v1
task: board
games: 3600
baseline: champion

# Of every scenario. An agent may not ask for another value of what is spelled out here or in a scenario.
settings: {eyes: sharp, hand: dealt, drafts: 1, duplicate: false, held_out: false}

scenarios:
  greedy-4: {players: 4, field: greedy}
  tactician-3: {players: 3, field: tactician}
  tactician-6: {players: 6, field: tactician}
  pretrained-4: {players: 4, field: pretrained}
  buzzer-4: {players: 4, field: [[threshold, information, tactician]], wrong_guess_penalty: 1}
  mixed-eyes-4: {players: 4, field: tactician, eyes: [sharp, weak, sharp, weak]}
  no-memory-4: {players: 4, field: tactician, memory: none}
  free-doors-4: {players: 4, field: tactician, door_choice: free}
  mixed-table-4: {players: 4, field: [[greedy, tactician, pretrained]]}
  showman-3: {players: 3, field: showman}
  miser-4: {players: 4, field: miser}
  held-out-6: {players: 6, field: [[showman, showman, miser, blocker, blocker]]}

# The held-out opponents: tacticians with other values. No preset trains against them.
parts:
  showman:  # opens its own boxes to earn a drawer's points, and does not mind paying other drawers
    _target_: tactician
    weights: {own_base: 4.0, own_points: 0.3, own_seen: 0.3, drawer_cost: 0.0}
  miser:  # plays its hardest drawings, keeps them covered, and leaves the next player as little as it can
    _target_: tactician
    weights: {own_base: -1.0, drawer_cost: 2.0, left_points: 1.5, left_base: 0.8, stock_one_door: -1.0, stock_two_doors: -0.5}
  blocker:  # spends its doors on freeing its own shortcuts and blocking the others'
    _target_: tactician
    weights: {shortcut_theirs: 4.0, shortcut_mine: 3.0, shortcut_fade: 0.2}

# A run is refused unless all of these are in play. tests/runs/test_scores.py holds the scripted opponents to their moves.
pins:
  always:
    the policy pretrained: "c03ed2680d20c235"
    the eyes sharp: "6003500e30cf5c4f"
    the eyes weak: "f755fcf346b2c97e"
  play_test:
    the deck of sharp: "e5f91431793e75ea"
    the deck of weak: "8b9ce787e0bd256a"
  play_val:
    the deck of sharp: "095997451a6b3d0a"
    the deck of weak: "5e31e7f8f1242496"
