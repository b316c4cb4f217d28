"""Notice a client that ignores the mask."""

from pixo_ai.core.errors import notify

MOVES_JUDGED = 40  # enough to tell a learner that ignores the mask from one that slips now and then


class ReplacedActions:
    """Warns once if most of the latest moves were replaced, however many legal ones came before them."""

    def __init__(self) -> None:
        self.moves = self.replaced = 0
        self.has_warned = False

    def count(self, moves: int, replaced: int) -> None:
        self.moves, self.replaced = self.moves + moves, self.replaced + replaced
        if self.moves < MOVES_JUDGED or not replaced:
            return
        if 2 * self.replaced > self.moves and not self.has_warned:
            self.has_warned = True
            notify(
                f"{self.replaced} of the last {self.moves} actions were illegal, and random ones were played in their "
                'place, so these games do not measure your policy. Choose among info["action_mask"]. With '
                "Stable-Baselines3, use MaskablePPO and sb3_contrib.common.maskable.evaluation.evaluate_policy (or "
                'MaskableEvalCallback). illegal="raise" stops at the first.'
            )
        self.moves = self.replaced = 0
