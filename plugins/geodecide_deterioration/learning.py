"""Learn one asset type's chain from its intervals: first the ordinary rates, then those of the first move."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from geodecide.api.wear import MOVE_FROM, MOVE_TO, RESTORING, UPKEEP, WEAR, Floats
from geodecide_deterioration import covariates, selection
from geodecide_deterioration.columns import DAYS_IN_A_YEAR, WORSE_WHEN_GREATER, WORSE_WHEN_LESS
from geodecide_deterioration.covariates import Covariate, term_count
from geodecide_deterioration.fitting import (
    MOVES,
    NEVER,
    TOLERANCE,
    Fit,
    Prior,
    Transitions,
    approach,
    crude_rates,
    fit,
    sampled_rows,
)
from geodecide_deterioration.history import History, Positions
from geodecide_deterioration.rates import FIRST_YEARS, LearntChain, first_move_design

# Each prior has a scatter that all moves in one direction share, and a scatter of each move's own.
_SCATTER_OF_WEAR = (0.3, 0.55)  # about the ruleset's rates
_SCATTER_OF_IMPROVEMENT = (1.5, 1.5)
_SCATTER_OF_LASTING_EFFECT = (0.7, 0.3)
_SCATTER_OF_FIRST_EFFECT = (1.0, 0.6)
_SCATTER_OF_SHAPE = (0.7, 0.3)
_MOST_FINDINGS = 100_000  # ample for the first move, whose fit is the dearer
_FIRST_OF_EACH_CHANGE = 300  # intervals: enough to find roughly where the rates lie
_RARE_IMPROVEMENT = 0.003  # a year
_THREADS = 2
_WEARS = MOVE_TO > MOVE_FROM


@dataclass(frozen=True)
class Learnt:
    """A chain, and the fits from which its intervals of confidence come."""

    chain: LearntChain
    ordinary: Fit
    first: Fit | None


def learn_each_type(
    history: History, first: Positions, stays: Mapping[str, Sequence[float]]
) -> Iterator[tuple[int, Positions, Learnt]]:
    """For each asset type among the intervals that start at these inspections: its code, its own, and its chain."""
    type_of = history.type_of[history.grades.asset[first]]

    def learn_type(code: int) -> tuple[int, Positions, Learnt]:
        own = first[type_of == code]
        return code, own, learn(history, own, stays[history.types[code]])

    with threadpool_limits(1), ThreadPoolExecutor(_THREADS) as pool:  # BLAS's own threads would only contend
        yield from pool.map(learn_type, np.flatnonzero(np.bincount(type_of)).tolist())


def learn(history: History, first: Positions, stays: Sequence[float]) -> Learnt:
    """Learn from the intervals that start at these inspections, leaning on the ruleset's mean years in each grade."""
    grades = history.grades
    last_day = float(grades.day[first + 1].max())
    start, end = grades.value[first], grades.value[first + 1]
    base = np.full(MOVES, NEVER)
    base[WEAR] = -np.log(stays)
    if (end < start).any():
        base[UPKEEP] = np.log(_RARE_IMPROVEMENT)
    if ((end == 0) & (start > 1)).any():
        base[RESTORING] = np.log(_RARE_IMPROVEMENT)
    base_covariance = np.where(_WEARS, _covariance(*_SCATTER_OF_WEAR), _covariance(*_SCATTER_OF_IMPROVEMENT))

    # Works on the day of the first inspection may have come after it, so they must not pass for upkeep.
    unworked = first[(history.worked_on[first] != grades.day[first]) | (start == 0)]
    plain_prior = Prior(base[None], base_covariance[None])
    lasting, ordinary = _learn_ordinary(_Pairs(history, unworked, unworked + 1, last_day), plain_prior)
    of_finding, added = _learn_first_move(_Pairs(history, first, first + 1, last_day), lasting, ordinary.coefficients)
    coefficients = added.coefficients if added else np.zeros((0, MOVES))
    return Learnt(LearntChain(lasting, ordinary.coefficients, of_finding, coefficients), ordinary, added)


@dataclass(frozen=True)
class _Pairs:
    """Pairs of a history's inspections, by their positions."""

    history: History
    before: Positions
    after: Positions
    last_day: float

    def facts(self, chosen: Sequence[Covariate] | None = None) -> dict[str, Floats]:
        """The facts that these covariates read at the earlier inspections, or else every fact."""
        days, names = self.history.grades.day, None if chosen is None else {covariate.name for covariate in chosen}
        years_ago = (self.last_day - (days[self.before] + days[self.after]) / 2) / DAYS_IN_A_YEAR
        return self.history.facts(self.before, names) | {covariates.YEARS_AGO: years_ago}

    @property
    def years(self) -> Floats:
        return np.asarray((self.history.grades.day[self.after] - self.history.grades.day[self.before]) / DAYS_IN_A_YEAR)

    @property
    def grades(self) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        values = self.history.grades.value
        return values[self.before].astype(np.int8), values[self.after].astype(np.int8)

    def sample(self, chosen: Sequence[Covariate]) -> tuple[dict[str, Floats], Transitions]:
        """Every fact of a sample of the pairs, and the sample with the terms of these covariates."""
        rows, weights = sampled_rows(*self.grades)
        sampled = replace(self, before=self.before[rows], after=self.after[rows])
        facts = sampled.facts()
        return facts, Transitions(*sampled.grades, sampled.years, covariates.design(chosen, facts), weights)


def _learn_ordinary(pairs: _Pairs, plain_prior: Prior) -> tuple[list[Covariate], Fit]:
    """The lasting covariates that the pairs support, and the fit with them."""
    if not len(pairs.before):
        return [], Fit(plain_prior.mean, plain_prior.covariance[0], 0)
    facts, sample = pairs.sample([])
    crude = crude_rates(sample, plain_prior.mean[0])[None]
    rough = approach(sample.sampled(_FIRST_OF_EACH_CHANGE), plain_prior, crude)
    plain = fit(sample, plain_prior, rough, TOLERANCE + sample.weights.mean() - 1)  # as close as the sample can tell
    candidates = selection.lasting_candidates(pairs.history, facts, sample.weights)
    lasting = selection.supported(candidates, facts, sample, plain.coefficients)
    prior = _extended(plain_prior, term_count(lasting), _covariance(*_SCATTER_OF_LASTING_EFFECT))
    terms = covariates.design(lasting, pairs.facts(lasting), np.float32)
    transitions = Transitions(*pairs.grades, pairs.years, terms, np.ones(len(terms)))
    fitted = fit(transitions, prior, np.vstack([plain.coefficients, prior.mean[1:]]))
    return lasting, _never_better_for_worse(fitted, lasting)


def _learn_first_move(
    pairs: _Pairs, lasting: Sequence[Covariate], ordinary: Floats
) -> tuple[list[Covariate], Fit | None]:
    """The covariates of a finding that the pairs support; and if there are any, what they add to the ordinary rates."""
    facts, sample = pairs.sample(lasting)
    candidates = selection.finding_candidates(pairs.history, facts, sample.weights)
    of_finding = selection.supported(candidates, facts, sample, ordinary)
    if not of_finding:
        return [], None
    first_effect = _covariance(*_SCATTER_OF_FIRST_EFFECT)
    prior = Prior(np.zeros((1, MOVES)), first_effect[None])
    prior = _extended(prior, term_count(lasting), _covariance(*_SCATTER_OF_LASTING_EFFECT))
    prior = _extended(prior, term_count(of_finding), first_effect)
    only_wear = np.where(_WEARS, _covariance(*_SCATTER_OF_SHAPE), _covariance(0, 1e-4))
    prior = _extended(prior, 1 + term_count(of_finding), only_wear)
    longer, weights = _over_several_horizons(pairs)
    terms = first_move_design(lasting, of_finding, longer.facts([*lasting, *of_finding]), longer.years)
    return of_finding, fit(Transitions(*longer.grades, longer.years, terms, weights, ordinary), prior)


def _over_several_horizons(pairs: _Pairs) -> tuple[_Pairs, Floats]:
    """Pair each earlier inspection with several later ones, as far as the next works, and share its weight out."""
    days, before = pairs.history.grades.day, pairs.before
    last_of_run = pairs.after[np.append(before[1:] != pairs.after[:-1], True)]
    if len(before) > _MOST_FINDINGS:
        before = np.sort(np.random.default_rng(0).choice(before, _MOST_FINDINGS, replace=False))
    starts, reach = pairs.history.grades.take(before), last_of_run[np.searchsorted(last_of_run, before, "right")]
    horizons = np.linspace(0, FIRST_YEARS + 0.5, 5) * DAYS_IN_A_YEAR
    latest = [pairs.history.grades.count_to(replace(starts, day=days[before] + horizon)) - 1 for horizon in horizons]
    after = np.clip(latest, before + 1, reach).T
    distinct = np.diff(after, prepend=-1) != 0
    counts = distinct.sum(axis=1)
    return replace(pairs, before=before.repeat(counts), after=after[distinct]), (1 / counts).repeat(counts)


def _covariance(shared: float, own: float) -> Floats:
    return np.asarray(shared**2 * (_WEARS[:, None] == _WEARS) + own**2 * np.eye(MOVES))


def _extended(prior: Prior, terms: int, covariance: Floats) -> Prior:
    """The prior with more terms, which are expected to have no effect."""
    added = np.broadcast_to(covariance, (terms, MOVES, MOVES))
    return Prior(np.vstack([prior.mean, np.zeros((terms, MOVES))]), np.vstack([prior.covariance, added]))


def _never_better_for_worse(fitted: Fit, lasting: Sequence[Covariate]) -> Fit:
    """Remove any slowing of wear by worse drainage, geometry or strength, which could lower an asset's rank."""
    coefficients = fitted.coefficients.copy()
    for covariate, terms in zip(lasting, covariates.positions(lasting), strict=True):
        if covariate.name in WORSE_WHEN_GREATER:
            coefficients[terms, WEAR] = coefficients[terms, WEAR].clip(min=0)
        elif covariate.name in WORSE_WHEN_LESS:
            coefficients[terms, WEAR] = coefficients[terms, WEAR].clip(max=0)
    return replace(fitted, coefficients=coefficients)
