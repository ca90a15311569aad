"""Finding the varied parameter that best explains where a verdict turns."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

UNEXPLAINED = "the seed or several parameters together"

# A parameter is named only if a random labelling would be explained as well less often than this.
_SIGNIFICANCE = 0.05
_SHUFFLES = 999


def turned_by(varied: Sequence[dict[str, Any]], turned: Sequence[bool]) -> str | None:
    """Describe the settings under which the verdict turned, or return None if there are none.

    Each candidate is one end of one parameter's range, or one of its choices. The best has the
    highest correlation with `turned`; a permutation test allows for having tried them all.
    """
    outcome = np.array(turned, dtype=np.int64)
    if not outcome.any():
        return None
    if outcome.all():
        return "every setting"
    candidates = [
        candidate
        for name in varied[0]
        for candidate in _candidates(name, [setting[name] for setting in varied])
    ]
    if not candidates:
        return UNEXPLAINED

    inside = np.array([members for _, members in candidates], dtype=np.int64)
    order = np.random.default_rng(0).random((_SHUFFLES, len(outcome))).argsort(axis=1)
    labellings = np.vstack([outcome, outcome[order]])
    total, size = len(outcome), inside.sum(axis=1)
    # The correlation, up to a factor that all labellings share. Integers keep it exact.
    scores = (total * labellings @ inside.T - outcome.sum() * size) / np.sqrt(size * (total - size))
    best = scores.max(axis=1)
    if (best >= best[0]).mean() > _SIGNIFICANCE:
        return UNEXPLAINED
    return candidates[scores[0].argmax()][0]


def _candidates(name: str, values: list[Any]) -> Iterator[tuple[str, list[bool]]]:
    if all(type(value) in (int, float) for value in values):
        levels = sorted(set(values))
        spans = [(levels[0], level) for level in levels[:-1]]
        spans += [(level, levels[-1]) for level in levels[1:]]
        for low, high in spans:
            words = f"= {low:.3g}" if low == high else f"in [{low:.3g}, {high:.3g}]"
            yield f"{name} {words}", [low <= value <= high for value in values]
    else:
        texts = [json.dumps(value) for value in values]
        for choice in sorted(set(texts)) if len(set(texts)) > 1 else []:
            yield f"{name} = {choice}", [text == choice for text in texts]
