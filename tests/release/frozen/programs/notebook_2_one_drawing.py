import ipywidgets
from IPython.display import display

import pixo_ai
from pixo_ai.views.reveal_plots import one_drawing

DATA = "doodles"
eyes = pixo_ai.load_classifier()
drawings = {drawing.word: drawing for drawing in pixo_ai.read_drawings(DATA)}
word = "house" if "house" in drawings else min(drawings)
label = "generated doodle" if DATA == "doodles" else "drawing"
for doors in (0b0100, 0b0110, 0b1111):
    display(one_drawing(eyes, drawings[word], doors, f"A {label}: {word}"))

# %%
def show(word, **is_open):
    doors = sum(1 << door for door, letter in enumerate("PIXO") if is_open[letter])
    display(one_drawing(eyes, drawings[word], doors, f"A {label}: {word}"))


toggles = {letter: ipywidgets.ToggleButton(letter == "P", description=letter) for letter in "PIXO"}
chooser = ipywidgets.Dropdown(options=sorted(drawings), value=word)
box = ipywidgets.GridBox(list(toggles.values()), layout={"grid_template_columns": "160px 160px"})
ipywidgets.VBox([chooser, box, ipywidgets.interactive_output(show, {"word": chooser, **toggles})])
