"""People's accuracy in a study, with an interval that covers both the choice of participants and that of drawings."""

import numpy as np
from scipy import special

from pixo_ai.core.intervals import wilson
from pixo_ai.harness.statistics import Estimate


def crossed_accuracy(right: np.ndarray) -> Estimate:
    """The mean over drawings of the share of participants who were right, with its 95% interval.

    Participants and drawings are crossed random effects. The variance is that of the drawings' means, plus the
    covariance that one participant brings to several drawings. With no answer missing, that is the analysis of
    variance's (MS_participants + MS_drawings - MS_residual) / answers. The interval is Wilson's, on as many
    independent answers as give that variance, with Satterthwaite's degrees of freedom.

    Args:
        right: `[participants, drawings]`, with 1 for right, 0 for wrong and NaN for not answered. Every row and
            every column holds an answer.
    """
    is_answered = ~np.isnan(right)
    (participants, drawings) = right.shape
    means = np.nanmean(right, 0)
    counts = is_answered.sum(0)
    rate = float(means.mean())
    if drawings < 2 or counts.max() < 2:
        return Estimate(rate, 0.0, 1.0)
    # What each answer adds to the mean's error, corrected for its own share in its drawing's mean.
    errors = np.where(is_answered, right - means, 0) / np.sqrt(counts * np.maximum(counts - 1, 1)) / drawings
    of_drawings = means.var(ddof=1) / drawings
    of_participants = np.square(errors.sum(1)).sum()
    shared = (of_participants - np.square(errors).sum()) * drawings / (drawings - 1)
    variance = of_drawings + max(shared, 0)
    independent = drawings**2 / (1 / counts).sum()
    if variance == 0:  # all agree, which few participants or drawings may well do by chance
        worth = freedom = min(participants, drawings)
    else:
        worth = min(rate * (1 - rate) / variance, independent)
        freedom = variance**2 / (of_drawings**2 / (drawings - 1) + of_participants**2 / (participants - 1))
    low, high = wilson(rate, worth, special.stdtrit(max(freedom, min(participants, drawings) - 1), 0.975))
    return Estimate(rate, min(low, rate), max(high, rate))
