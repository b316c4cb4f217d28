from pixo_ai.arena.watching import watch
from pixo_ai.views import guess_plots as plots

plots.expected_points(penalties=(0, 1, 2))

# %%
printed = watch("pretrained")
buzzer = watch("pretrained_buzzer", wrong_guess_penalty=1)
plots.habits(
    {"pretrained": printed.guesses, "pretrained_buzzer, penalty 1": buzzer.guesses}, "Guesses, and does not pass"
)

# %%
by_doors = {f"{closed} closed": buzzer.guesses[buzzer.guesses["closed"] == closed] for closed in (1, 2, 3)}
plots.habits(by_doors, "pretrained_buzzer guesses")

# %%
by_penalty = {f"penalty {cost}": watch("tactician", games=1000, wrong_guess_penalty=cost).guesses for cost in range(4)}
plots.habits(by_penalty, "The tactician guesses")

# %%
closes = {"pretrained": printed.closes} | {name: watch(name).closes for name in ("tactician", "greedy")}
plots.habits(closes, "Closes the rolled door")
