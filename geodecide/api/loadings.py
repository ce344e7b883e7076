"""For a model of how something fails: one answer for wet weather, and another for an earthquake."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from geodecide.contract.columns import Batch
from geodecide.contract.models import Output
from geodecide.contract.standard import KH

if TYPE_CHECKING:
    from geodecide.api.reliability import Floats, Reliability

type Analysis = Callable[[Batch], tuple[Floats, Reliability]]

LEAST_BETA = -5.0
"""Failure is then certain to six figures."""


@dataclass(frozen=True)
class Mechanism:
    """The outputs of a model that has one way of failing, with a factor of safety and a beta under each loading.

    They are `<prefix>_fos`, `_mode`, `_beta` and `_pf`, their seismic twins, and the note `<prefix>_unconverged`.
    """

    prefix: str
    mode: str
    """Such as "shallow slip"."""
    fos_description: str
    loads: str
    """What the probability is conditional on, such as "water and surcharge"."""

    @property
    def by_loading(self) -> tuple[Output, ...]:
        """The outputs that are given again for an earthquake."""
        chance = f"Probability that the factor of safety is below 1, under the stated {self.loads}"
        return (
            Output(f"{self.prefix}_fos", self.fos_description, minimum=0, role="factor_of_safety"),
            Output(
                f"{self.prefix}_mode",
                "How it would fail",
                "category",
                choices=(self.mode,),
                role="mode",
                exported=False,
            ),
            Output(f"{self.prefix}_beta", "Reliability index by FORM", minimum=LEAST_BETA, maximum=8),
            Output(f"{self.prefix}_pf", chance, minimum=0, maximum=1, role="conditional_probability"),
        )

    @property
    def outputs(self) -> tuple[Output, ...]:
        """Every output, for the model's declaration."""
        return (*self.by_loading, *seismic_outputs(self.by_loading), self._unconverged)

    @property
    def _unconverged(self) -> Output:
        note = f"the probability of a {self.mode} is a cautious bound, since its search did not converge"
        return Output(f"{self.prefix}_unconverged", note, "boolean", role="note")

    def assess(self, analyse: Analysis, inputs: Batch) -> Batch:
        """Every output, from a function that gives the factors of safety and the reliability under one loading."""
        one_loading = partial(self.assess_one_loading, analyse)
        return assess_both_loadings(one_loading, inputs, self.by_loading, either=[self._unconverged])

    def assess_one_loading(self, analyse: Analysis, inputs: Batch) -> Batch:
        """The outputs that are not seismic twins, under every load that the inputs give, `kh` included."""
        import numpy as np

        fos, found = analyse(inputs)
        values = (fos, np.zeros_like(fos), found.beta, found.pf, (~found.converged).astype(np.float64))
        return {output.name: value for output, value in zip((*self.by_loading, self._unconverged), values, strict=True)}


def seismic_outputs(static: Sequence[Output]) -> tuple[Output, ...]:
    """The earthquake's twin of each output, named with `_seismic` after it."""
    return tuple(
        replace(
            output,
            name=f"{output.name}_seismic",
            description=f"As {output.name}, in the earthquake that kh describes",
            loading="earthquake",
        )
        for output in static
    )


def without_earthquake(inputs: Batch) -> Batch:
    """The same assets with a `kh` of 0."""
    import numpy as np

    return {**inputs, KH.name: np.zeros_like(inputs[KH.name])}


def assess_both_loadings(
    assess: Callable[[Batch], Batch], inputs: Batch, twinned: Sequence[Output], either: Sequence[Output] = ()
) -> Batch:
    """Every output of `assess` with no earthquake, and the `seismic_outputs` of those that are `twinned`.

    `assess` never sees a missing `kh`. The seismic outputs are missing for assets with no `kh` above 0.
    The notes in `either` are set where either loading sets them.
    """
    import numpy as np

    outputs = dict(assess(without_earthquake(inputs)))
    shaken = np.flatnonzero(inputs[KH.name] > 0)
    answers = assess({name: values[shaken] for name, values in inputs.items()}) if shaken.size else {}
    for static, seismic in zip(twinned, seismic_outputs(twinned), strict=True):
        outputs[seismic.name] = np.full(len(inputs[KH.name]), np.nan)
        outputs[seismic.name][shaken] = answers.get(static.name, np.nan)
    for note in either:
        outputs[note.name][shaken] = np.maximum(outputs[note.name][shaken], answers.get(note.name, 0))
    return outputs


def describe_safety(mode: str, prefix: str, outputs: Mapping[str, Any]) -> str:
    """A manager's summary of one asset's outputs `<prefix>_fos` and `<prefix>_pf`, and of their seismic twins.

    `mode` is the subject of the sentence, such as "A shallow slip". A missing value is None or NaN.
    """
    fos, chance = _factor(outputs[f"{prefix}_fos"]), _chance(outputs[f"{prefix}_pf"])
    words = f"{mode} has a factor of safety of {fos} (below 1 fails), and a chance of {chance} if wet weather comes."
    shaken = outputs.get(f"{prefix}_fos_seismic")
    if shaken is None or math.isnan(shaken):
        return words
    return f"{words} In an earthquake: {_factor(shaken)} and {_chance(outputs[f'{prefix}_pf_seismic'])}."


def first_asset(outputs: Batch) -> dict[str, Any]:
    """The first value of each output."""
    return {name: values[0] for name, values in outputs.items()}


def _factor(fos: float) -> str:
    return "over 100" if fos > 100 else f"{fos:.2f}"


def _chance(probability: float) -> str:
    if probability < 1e-6:
        return "under 1 in a million"
    if probability > 0.99:
        return "over 99%"
    return f"{probability:.0%}" if probability >= 0.05 else f"1 in {float(f'{1 / probability:.2g}'):,.0f}"
