"""Show a table as a spectator sees it: through the open doors, with the first eyes' best word for each box."""

from typing import Any

import numpy as np

from pixo_ai.core.errors import notify
from pixo_ai.drawings.source import EMBEDDED
from pixo_ai.eyes.drawings import load_sheets
from pixo_ai.tasks.board.game.scene import scene_of
from pixo_ai.tasks.board.table.beliefs import best_word
from pixo_ai.tasks.board.table.table import Table

RENDER_MODES, RENDER_FPS = ["ansi", "rgb_array", "human"], 4


class Window:
    """A Matplotlib window that shows one picture after another."""

    def __init__(self) -> None:
        from matplotlib import pyplot

        self.figure = pyplot.figure(figsize=(6.4, 6.4))
        self.image: Any = None
        self.has_display = self.figure.canvas.required_interactive_framework is not None

    def show(self, picture: np.ndarray) -> None:
        from matplotlib import pyplot

        if not pyplot.fignum_exists(self.figure.number):  # the user has closed it, and play goes on unseen
            return
        if self.image is None:
            axes = self.figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            self.image = axes.imshow(picture)
            self.figure.show()
        self.image.set_data(picture)
        self.figure.canvas.draw_idle()
        self.figure.canvas.start_event_loop(1 / RENDER_FPS)

    def close(self) -> None:
        from matplotlib import pyplot

        pyplot.close(self.figure)


class Camera:
    """The frames of an environment, in its `render_mode`."""

    def __init__(self, table: Table, mode: str | None) -> None:
        self.table, self.mode, setup = table, mode, table.setup
        self.sheets = setup.sheets
        self.window: Window | None = None
        if mode in ("rgb_array", "human") and self.sheets is None and setup.source.name != EMBEDDED:
            self.sheets = setup.with_hands_sheets(load_sheets(setup.source, setup.split))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"window": None}  # a copy opens its own

    def frame(self, row: int = 0) -> Any:
        """What `render()` returns for a game."""
        if self.mode == "ansi":
            return self.text(row)
        if self.mode == "rgb_array":
            return self.picture(row)
        self.follow()
        return None

    def follow(self) -> None:
        """In the `human` mode, show the first game as it stands now."""
        if self.mode != "human":
            return
        if self.window is None:
            self.window = Window()
            if not self.window.has_display:
                self.window.close()
                notify('Matplotlib cannot open a window here, so render_mode="human" prints the game as text.')
        if self.window.has_display:
            self.window.show(self.picture(0))
        else:
            print(self.text(0), end="\n\n")

    def close(self) -> None:
        if self.window is not None:
            self.window.close()
            self.window = None

    def text(self, row: int) -> str:
        from pixo_ai.tasks.board.table.frames import as_text

        return as_text(scene_of(self.table.games[row]))

    def picture(self, row: int) -> np.ndarray:
        from pixo_ai.tasks.board.table.frames import as_picture

        game, setup = self.table.games[row], self.table.setup
        sheets, labels = {}, {}
        for box in np.flatnonzero(game["on_board"] * game["open_doors"]).tolist():
            drawing = self.table.beliefs.drawings[0, game["drawing"][box]]
            word = best_word(game, drawing, len(setup.words), box, game["open_doors"][box], 0)
            labels[box] = f"{setup.words[word]}?"
            if self.sheets is not None:
                sheets[box] = self.sheets[game["drawing"][box]]
        return as_picture(scene_of(game), setup.rules, sheets, labels)
