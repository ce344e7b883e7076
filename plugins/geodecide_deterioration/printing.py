"""A training's results, as the terminal shows them."""

from geodecide.api.console import count, heading, listed, say, share, table
from geodecide_deterioration.study import LEARNT, BackTest, Effect, Estimate, GradeStudy, Study, TypeStudy

_FEW_CHANGES = 10
_CURVE_YEARS = (5, 10, 20, 30, 50)


def print_summary(study: Study) -> None:
    """What `train` prints: the years in each grade, and the back-test in a sentence."""
    _print_basis(study)
    rows = [[one.title, f"{one.intervals:,}", *map(_years_cell, one.grades[:-1])] for one in study.types]
    table(["type", "intervals", *study.grade_labels[:-1]], rows, "Mean years before each grade wears to the next")
    _print_thin_note(study)
    say()
    say(_verdict(study.back_test))


def print_study(study: Study) -> None:
    """What `show` prints."""
    _print_basis(study)
    for one in study.types:
        heading(f"{one.title}: {count(one.intervals, 'interval')} of {count(one.assets, 'asset')}")
        _print_grades(one, study)
        _print_effects(one)
    _print_thin_note(study)
    _print_curves(study)
    heading("Back-test on later inspections")
    say(_verdict(study.back_test))
    if study.back_test:
        _print_scores(study.back_test, study)


def _print_basis(study: Study) -> None:
    intervals = count(sum(one.intervals for one in study.types), "interval")
    say(f"Learnt from {intervals} between inspections, {study.first_inspection} to {study.last_inspection}.")
    if study.share_of_assets < 1:
        say(f"The record is very large, so these are of a random {share(study.share_of_assets, 1)} of its assets.")
    if study.synthetic:
        say("This network is synthetic: its inspections are made up.", "yellow")
    if study.with_works:
        say(f"Left out {count(study.with_works, 'interval')} with works between the inspections.")
    if study.routine_works:
        say(f"Taken as routine, since grades seldom improve after it: {listed(study.routine_works)}.")
    if study.left_out:
        say(
            f"Did not use {listed(study.left_out)}: today's value looks like a result of past wear, and earlier"
            " inspections did not record it. If one is a cause, name it with --include."
        )
    if study.unlearnt_types:
        names = listed([name or "(no type)" for name in study.unlearnt_types])
        say(f"No intervals, so the ruleset's years stand: {names}.", "yellow")


def _is_thin(grade: GradeStudy) -> bool:
    return grade.years is not None and grade.worsened < _FEW_CHANGES


def _years_cell(grade: GradeStudy) -> str:
    return ("*" * _is_thin(grade) + _figure(grade.years.value)) if grade.years else "-"


def _print_thin_note(study: Study) -> None:
    if any(_is_thin(grade) for one in study.types for grade in one.grades):
        say(f"* Seen to wear fewer than {_FEW_CHANGES} times, so the figure leans on the ruleset's.")


def _print_grades(one: TypeStudy, study: Study) -> None:
    rows = [
        [
            label,
            f"{grade.intervals:,}",
            f"{grade.worsened:,}" if grade.years else "-",
            _years_cell(grade),
            _interval(grade.years) if grade.years else "-",
            _figure(grade.ruleset_years) if grade.ruleset_years else "-",
            share(grade.improving, 1, 1) if grade.improving else "-",
        ]
        for label, grade in zip(study.grade_labels, one.grades, strict=True)
    ]
    headers = ["grade", "intervals", "worsened", "years", "95% interval", "ruleset's", "improves a year"]
    table(headers, rows, "Mean years before each grade wears to the next, for an average asset")


def _print_effects(one: TypeStudy) -> None:
    clear = [effect for effect in one.effects if not effect.factor.low <= 1 <= effect.factor.high]
    if not clear:
        say("No column, age or time in grade clearly speeds its wear.")
    for first_move_only, title in ((False, "What speeds wear"), (True, "What speeds the next loss of a grade")):
        rows = [_effect_row(effect) for effect in clear if effect.first_move_only == first_move_only]
        if rows:
            table(["fact", "when it is", "against", "times", "95% interval"], rows, title)


def _effect_row(effect: Effect) -> list[str]:
    return [effect.fact, effect.case, effect.against, _figure(effect.factor.value), _interval(effect.factor)]


def _print_curves(study: Study) -> None:
    rows = []
    for one in study.types:
        for upkeep in (True, False) if one.has_upkeep else (True,):
            poor = one.curve(_CURVE_YEARS[-1], upkeep)[_CURVE_YEARS, -2:].sum(axis=1)
            rows.append([one.title if upkeep else "  with no upkeep", *(share(chance, 1) for chance in poor)])
    labels = study.grade_labels
    title = f"Chance that an average grade {labels[0]} is {labels[-2]} or {labels[-1]}, after so many years"
    table(["type", *map(str, _CURVE_YEARS)], rows, title)


def _verdict(test: BackTest | None) -> str:
    if test is None:
        return "The record is too short or too small to test a forecast on its later inspections."
    (learnt,) = (score for score in test.scores if score.method == LEARNT)
    rival = min((score for score in test.scores if score is not learnt), key=lambda score: score.log_loss)
    margin = round(rival.log_loss, 2) - round(learnt.log_loss, 2)
    outcome = "better than" if margin > 0 else "worse than" if margin < 0 else "as well as"
    return (
        f"Rates learnt up to {test.split} foretold the grades of {count(test.assets, 'asset')}, about"
        f" {test.mean_years:.0f} years on, {outcome} the best simpler method ({rival.method.lower()}): a log loss of"
        f" {learnt.log_loss:.2f} against {rival.log_loss:.2f}, where less is better."
    )


def _print_scores(test: BackTest, study: Study) -> None:
    poor = " or ".join(study.grade_labels[-2:])
    rows = [
        [s.method, f"{s.log_loss:.3f}", "-" if s.picks_worse is None else f"{s.picks_worse:.2f}", f"{s.poor:,.0f}"]
        for s in test.scores
    ]
    table(
        ["method", "log loss", "picks out worsening", f"at {poor}"], [*rows, ["As found", "-", "-", f"{test.poor:,}"]]
    )
    say(
        "Picking out worsening runs from 0.5, by chance, to 1. Works go to the worst assets, and those are left out,"
        f" so expect every method to overstate the number at {poor}."
    )


def _interval(estimate: Estimate) -> str:
    return f"{_figure(estimate.low)} to {_figure(estimate.high)}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"
