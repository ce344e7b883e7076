"""A reliability index in the words that every model's explanation uses."""

from collections.abc import Sequence

import numpy as np

from geodecide.api.loadings import LEAST_BETA
from geodecide.api.reliability.first_order import Reliability
from geodecide.api.reliability.search import BETA_CAP
from geodecide.contract.columns import Column


def describe_reliability(found: Reliability, columns: Sequence[Column]) -> list[str]:
    """Sentences on the first problem's beta, and on what drives it. `columns` names the variables, in order."""
    beta, importance = found.beta[0], found.importance[:, 0]
    if not found.variables.varies[:, 0].any():
        return [f"No input has any scatter, so it {'stands' if beta > 0 else 'fails'} for certain."]
    if not found.converged[0]:
        return [f"The search for the reliability index (beta) did not converge, so a cautious {beta:.2f} is used."]
    if not LEAST_BETA < beta < BETA_CAP or not importance.any():
        return [f"No credible soil makes it {'fail' if beta > 0 else 'stand'}."]
    values = (
        f"{columns[at].name} {max(found.design_point[at, 0], 0):.3g} {columns[at].unit}".strip()
        + f" ({importance[at]:.0%})"
        for at in np.argsort(-importance)
        if importance[at] >= 0.005
    )
    return [
        f"The reliability index (beta) is {beta:.2f}, by the first-order reliability method (FORM).",
        f"The likeliest values at which it just {'fails' if beta >= 0 else 'stands'}, with their shares of the "
        f"doubt, are {', '.join(values)}.",
    ]
