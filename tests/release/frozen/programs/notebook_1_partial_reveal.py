from pixo_ai.sketches.source import Source
from pixo_ai.views import reveal_plots as plots
from pixo_ai.vision.library import load_deck

data = Source()  # or Source("path/to/drawings")
deck, train_deck = load_deck(data, "play_test"), load_deck(data, "play_train")
plots.accuracy_by_doors(deck)

# %%
plots.lattice(deck)

# %%
plots.shapley(deck)

# %%
plots.word_by_quadrant(deck)

# %%
plots.easy_and_hard_words(deck)

# %%
plots.confusions(deck)

# %%
plots.reliability_diagrams(deck)

# %%
plots.opening_orders(deck, train_deck)
