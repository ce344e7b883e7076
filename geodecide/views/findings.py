"""What each model found for one asset, in a sentence or two."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import get_args

from geodecide.contract.models import Loading, Model
from geodecide.db.sql import Value
from geodecide.engine.explanation import Explanation
from geodecide.engine.model_outputs import gives_probability
from geodecide.formats.wording import listed, share, shown
from geodecide.host.registry import describe

_MOST_OWN_LINES = 2
_MOST_OUTPUTS = 3
_UNDER: dict[Loading, str] = {"wet_weather": "in very wet weather", "earthquake": "in an earthquake"}


def findings(explanation: Explanation) -> Iterator[str]:
    """A line for each model that assessed the asset, then why others gave no probability."""
    trace, opinions = explanation.trace, {opinion.model.name: opinion for opinion in explanation.opinions}
    for model in sorted(trace.models, key=gives_probability, reverse=True):
        outputs = trace.outputs[model.name]
        if model.summary:
            words = _own_summary(model, outputs)
        else:
            own = opinions[model.name].lines[:_MOST_OWN_LINES] if model.name in opinions else []
            words = " ".join([*_by_role(model, outputs), *own]) or _by_description(model, outputs)
            words = words and f"The {model.name} model: {words}"
        if words:
            yield words
    refusing = defaultdict(list)
    for model, refusal in trace.refusals:
        if gives_probability(model):
            refusing[refusal].append(model.name)
    for refusal, names in refusing.items():
        yield f"The {listed(names)} model{'s' if names[1:] else ''} could not assess it: {refusal}."


def _own_summary(model: Model, outputs: Mapping[str, Value]) -> str:
    assert model.summary is not None
    try:
        return str(model.summary(outputs))
    except Exception as error:
        return f"The {model.name} model failed to explain itself: {describe(error)}"


def _by_role(model: Model, outputs: Mapping[str, Value]) -> Iterator[str]:
    """A sentence for each loading, from the outputs whose roles say what they mean."""
    for loading in get_args(Loading):
        found = {o.role: outputs[o.name] for o in model.outputs if o.loading == loading and outputs[o.name] is not None}
        parts = []
        if isinstance(safety := found.get("factor_of_safety"), float):
            parts.append(f"a factor of safety of {safety:.2f}")
        if isinstance(chance := found.get("conditional_probability"), float):
            parts.append(f"a {share(chance, 1, 1)} chance of failure")
        if parts:
            mode = f" ({found['mode']})" if "mode" in found else ""
            yield f"{listed(parts)} {_UNDER[loading]}{mode}."
        if isinstance(chance := found.get("annual_probability"), float):
            yield f"a {share(chance, 1, 2)} chance of failure in a year."


def _by_description(model: Model, outputs: Mapping[str, Value]) -> str:
    known = [output for output in model.outputs if outputs[output.name] is not None and output.role != "note"]
    return "; ".join(f"{o.description or o.name}: {shown(outputs[o.name])}" for o in known[:_MOST_OUTPUTS])
