"""An environment's frames, in its `render_mode`."""

from typing import Any, Protocol

import numpy as np

from pixo_ai.core.errors import check_choice, notify

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 4
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}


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


class Frames(Protocol):
    def text(self, row: int) -> str: ...
    def picture(self, row: int) -> np.ndarray: ...


class Camera:
    """Gives a batch's frames as text or as pictures, or shows them."""

    def __init__(self, frames: Frames, mode: str | None) -> None:
        self.frames = frames
        self.mode = None if mode is None else check_choice("render_mode", mode, RENDER_MODES)
        self.window: Window | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"window": None}  # a copy opens its own

    def frame(self, row: int = 0) -> Any:
        """What `render()` returns for a game."""
        if self.mode == "ansi":
            return self.frames.text(row)
        if self.mode == "rgb_array":
            return self.frames.picture(row)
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
            self.window.show(self.frames.picture(0))
        else:
            print(self.frames.text(0), end="\n\n")

    def close(self) -> None:
        if self.window is not None:
            self.window.close()
            self.window = None
