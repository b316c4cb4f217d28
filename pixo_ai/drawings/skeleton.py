"""Follow lines that are one pixel wide."""

import numpy as np

from pixo_ai.core.compiled import compiled

NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


@compiled
def follow_lines(lines: np.ndarray, path: np.ndarray) -> int:
    """Walk a skeleton into rows of x, y and whether a stroke starts. A walk is tied to the lines that it meets."""
    unwalked, walked, count = 1, 2, 0
    for first_row in range(lines.shape[0]):
        for first_column in range(lines.shape[1]):
            if lines[first_row, first_column] != unwalked:
                continue
            row, column, start = first_row, first_column, count
            for down, right in NEIGHBOURS:
                if count == start and lines[row + down, column + right] == walked:
                    path[count, 0], path[count, 1], path[count, 2] = column + right, row + down, 1
                    count += 1
            goes_on = True
            while goes_on:
                lines[row, column], goes_on = walked, False
                path[count, 0], path[count, 1], path[count, 2] = column, row, count == start
                count += 1
                for down, right in NEIGHBOURS:
                    if not goes_on and lines[row + down, column + right] == unwalked:
                        row, column, goes_on = row + down, column + right, True
            for down, right in NEIGHBOURS:
                before = path[max(count - 2, start)]
                is_behind = abs(before[0] - column - right) + abs(before[1] - row - down) <= 1
                if lines[row + down, column + right] == walked and not is_behind:
                    path[count, 0], path[count, 1], path[count, 2] = column + right, row + down, 0
                    count += 1
                    break
    return count
