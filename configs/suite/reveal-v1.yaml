# Ten terms on which to uncover one drawing. It is frozen: any change is a new suite, with a new name.
name: reveal-v1
task: reveal
games: null  # every drawing of the split
baseline: stopping

# A trained policy plays one pattern, so a seed of a method may be several runs that differ in these keys.
specialists: [pattern, eyes]

settings: {curve: []}

scenarios:
  quadrants-cost-0.1: {pattern: quadrants, eyes: sharp, cost: 0.1}
  quadrants-cost-0.2: {pattern: quadrants, eyes: sharp, cost: 0.2}
  quadrants-cost-0.4: {pattern: quadrants, eyes: sharp, cost: 0.4}
  quadrants-cost-0.8: {pattern: quadrants, eyes: sharp, cost: 0.8}
  quadrants-budget-2: {pattern: quadrants, eyes: sharp, cost: 0.0, budget: 2}
  quadrants-budget-3: {pattern: quadrants, eyes: sharp, cost: 0.0, budget: 3}
  strokes-cost-0.1: {pattern: strokes, eyes: sharp_strokes, cost: 0.1}
  strokes-cost-0.2: {pattern: strokes, eyes: sharp_strokes, cost: 0.2}
  strokes-cost-0.4: {pattern: strokes, eyes: sharp_strokes, cost: 0.4}
  strokes-cost-0.8: {pattern: strokes, eyes: sharp_strokes, cost: 0.8}

# A run is refused unless all of these are in play. The drawings and the eyes together fix each deck.
pins:
  always:
    the pattern quadrants: "002fb67ab05de014"
    the pattern strokes: "50677d2dda1eb91f"
    the eyes sharp: "6003500e30cf5c4f"
    the eyes sharp_strokes: "6a26a0e1c2245ad7"
  play_test:
    the embedded drawings: "be0dbb36fa6d5a19"
  play_val:
    the embedded drawings: "be0dbb36fa6d5a19"
