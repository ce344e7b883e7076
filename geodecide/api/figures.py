"""Making and saving figures, in the style of the core's own."""

from collections.abc import Sequence

from geodecide.host.registry import load_plugins
from geodecide.rules.loading import load_ruleset
from geodecide.views.figures import (
    BLUE,
    GRADE_COLOURS,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PURPLE,
    RED,
    SKY,
    YELLOW,
    new_figure,
    require_figure_file,
    save_figure,
)

__all__ = [
    "BLUE",
    "GRADE_COLOURS",
    "GREEN",
    "GREY",
    "ORANGE",
    "PALETTE",
    "PURPLE",
    "RED",
    "SKY",
    "YELLOW",
    "grade_labels",
    "new_figure",
    "require_figure_file",
    "save_figure",
]


def grade_labels(rulesets: Sequence[str]) -> dict[str, str]:
    """What these rulesets, each laid over those before it, call the grades A to E."""
    return load_ruleset(rulesets, load_plugins().rulesets).grade_labels
