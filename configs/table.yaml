# The rules. setting=printed|buzzer|mixed_eyes changes some at once.
players: 4
sector_length: 6
shortcut_from: 2
shortcut_to: 5
drawing_turns: 2
max_turns: 1000
wrong_guess_penalty: 0

# How seats see: one value, or a list with one for each seat.
eyes: sharp       # sharp, weak, a run folder or module:Class
memory: full      # or none
guess: assisted   # or words
observe: beliefs  # or pixels

# The tournament.
games: 2000  # for each match, rounded up to whole deals
field: null  # fixed opponents: an agent, or a list of them
records: 0   # how many of each match's games to write out
workers: 1   # local processes
ray: null    # or the address of a Ray cluster
