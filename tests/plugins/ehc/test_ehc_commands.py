"""`ehc train`, `show` and `choose`, and what `rank` and `explain` then give."""

import csv
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, log_loss, roc_auc_score

import geodecide
import geodecide_ehc
from geodecide.api import InputError
from geodecide.api.figures import save_figure
from geodecide.api.network import load_states, read_inputs
from geodecide.api.testing import check_plugin
from geodecide_ehc.model import EHC
from geodecide_ehc.study import stored_studies
from geodecide_ehc.synthetic import EARTHWORKS

CHANCES = [f"ehc_p_{grade}" for grade in "abcde"]
BAD = {"cracks": 39, "seepage": "flowing", "bulging": "yes", "angle": 44, "aspect": "east", "fence_age": 9}


@pytest.fixture
def add(run, tmp_path):
    """Import more embankments."""

    def add(database, rows):
        with (tmp_path / "more.csv").open("w", newline="") as stream:
            writer = csv.DictWriter(stream, list(dict.fromkeys(name for row in rows for name in row)))
            writer.writeheader()
            writer.writerows(rows)
        assert run("import", database, tmp_path / "more.csv", "--type", "embankment").code == 0

    return add


def bound(database):
    return EHC.bind("embankment", load_states(database, "ehc")["embankment"])


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("learner", ["network", "trees"])
def test_either_learner_grades_new_assets_through_rank(trained, run, add, ranked, register, learner):
    assert run("ehc", "choose", trained, "0", "--learner", learner, "--jobs", "1").code == 0
    assert stored_studies(trained)[0].comparison.kept == learner
    check_plugin(geodecide_ehc, trained)
    new = register(seed=1)
    add(trained, [row | {"grade": None} for row in new])
    ranking = ranked(trained)
    rows = [ranking[row["asset_id"]] for row in new]
    assert balanced_accuracy_score([row["grade"] for row in new], [row["ehc_class"] for row in rows]) > 0.55
    chances = np.array([[row[name] for name in CHANCES] for row in rows])
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert chances.mean(axis=0) == pytest.approx([0.45, 0.3, 0.15, 0.1, 0], rel=0.25)


def test_new_levels_and_few_inputs(trained, add, ranked, run):
    cases = {
        "plain": BAD,
        "shouted": BAD | {"seepage": " FLOWING"},
        "novel": BAD | {"seepage": "gushing"},
        "blank": BAD | {"seepage": None},
        "bare": {},
        "few": {"cracks": 39},
        "few and novel": {"cracks": 39, "seepage": "gushing", "aspect": "up"},
    }
    add(trained, [{"asset_id": name} | row for name, row in cases.items()])
    rows = ranked(trained)
    assert rows["plain"]["ehc_class"] == "D"
    assert rows["plain"]["ehc_p_d"] == rows["shouted"]["ehc_p_d"] > rows["novel"]["ehc_p_d"]
    assert rows["novel"]["ehc_p_d"] == rows["blank"]["ehc_p_d"]
    assert "never saw" in rows["novel"]["notes"] and "never saw" not in (rows["blank"]["notes"] or "")
    for name in ("bare", "few", "few and novel"):
        assert [rows[name][output] for output in ("ehc_class", *CHANCES)] == [None] * 6

    explained = words(run("explain", trained, "novel", "--all").out)
    assert "cracks = 39 pushed it" in explained and "never saw the value: seepage" in explained
    model = bound(trained)
    save_figure(model.plot(read_inputs(trained, "plain", model)), Path("asset.svg"))
    assert "seepage = flowing" in Path("asset.svg").read_text()


def test_rank_imports_no_learning_library(trained):
    command = [sys.executable, "-X", "importtime", "-m", "geodecide", "rank", trained, "-o", "-"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "geodecide_ehc.predictor" in modules
    assert not modules & {"sklearn", "imblearn", "pymoo", "scipy", "pandas", "matplotlib", "joblib"}


def test_show_prints_and_draws_the_papers_results(trained, run):
    result = run("ehc", "show", trained, "--all")
    assert result.code == 0 and max(map(len, result.out.splitlines())) <= 80
    for part in (
        "boosted trees", "On 80 held-out assets", "Confusion matrix", "1 x 5-fold", "all features", "smote",
        "precision", "Pareto front", "Each subset's", "Sizes of", "sensitivity", "chosen by the front",
    ):  # fmt: skip
        assert part in result.out
    assert Path("ehc-embankment.png").read_bytes().startswith(b"\x89PNG")


def test_explanations_and_drawings_use_the_rulesets_labels(trained, run, write):
    ruleset = write("own.yaml", "name: own\nextends: default\ngrade_labels: [fine, fair, worn, poor, dire]\n")
    explanation = geodecide.explain(trained, "embankment-0-0000", ruleset)
    (opinion,) = (opinion for opinion in explanation.opinions if opinion.model.name == "ehc")
    assert re.search(
        r"category (fine|fair|worn|poor) \(fine: \d+%, fair: \d+%, worn: \d+%, poor: \d+%\)", opinion.lines[0]
    )
    ticks = opinion.model.plot(opinion.inputs).axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["fine", "fair", "worn", "poor"]
    shown = run("explain", trained, "embankment-0-0000", "--ruleset", ruleset).out
    assert "The chance of poor or dire is" in " ".join(shown.split())
    shown = run("ehc", "show", trained, "--ruleset", ruleset, "-o", "study.svg").out
    assert "(180 fine, 120 fair, 60 worn, 40 poor)" in shown and "AUC, worn or worse" in shown
    assert "worn" in Path("study.svg").read_text()


def test_the_stated_rules_are_the_ones_followed(trained, run):
    (study,) = json.loads(run("ehc", "show", trained, "--json").out)
    finalists, comparison = study["search"]["finalists"], study["contest"]
    assert finalists[str(study["chosen"])] == min(finalists.values()) and "0" in finalists
    losses = {learner: result["log_loss"] for learner, result in comparison["held_out"].items()}
    assert losses[comparison["kept"]] == min(losses.values()) < 0.7 * comparison["guess"]["log_loss"]
    front = np.array([subset["search_recall"] for subset in study["search"]["subsets"][1:]])
    assert not any(((front >= recall).all(axis=1) & (front > recall).any(axis=1)).any() for recall in front)
    assert np.sum(study["search"]["all_features"]["confusions"]["smote"]) == 320
    assert sum(comparison["importances"][comparison["kept"]]) == pytest.approx(100)


def test_choose_takes_any_subset_until_the_grades_change(trained, run, add):
    (study,) = stored_studies(trained)
    last = len(study.search.front)
    add(trained, [{"asset_id": "ungraded", "later_column": 1} | BAD])
    assert run("ehc", "choose", trained, last, "--sampling", "over", "--jobs", "1").code == 0
    names = [study.columns[at] for at in study.search.subsets[last].features]
    assert [column.name for column in bound(trained).inputs] == names
    assert stored_studies(trained)[0].comparison.sampling == "over"
    assert f"no subset {last + 1}" in run("ehc", "choose", trained, last + 1).err
    add(trained, [{"asset_id": "ungraded", "grade": "D"}])
    result = run("ehc", "choose", trained, "1")
    assert result.code == 2 and "changed since the search" in result.err


def test_each_type_gets_its_own_model_and_its_own_messages(network, register, run, ranked, tiny):
    cuttings = register(120, asset_type="soil_cutting")
    for row in cuttings:
        row["grade"] = "A" if row["grade"] in "AB" else "D"
    for row in [row for row in cuttings if row["grade"] == "D"][:3]:
        row["grade"] = "E"
    noise = [row | {"grade": "AB"[at % 2]} for at, row in enumerate(register(100, asset_type="culvert"))]
    rows = [row | {"label": row["grade"]} for row in cuttings] + noise + register(8, asset_type="rock_cutting")
    database = network(rows)
    result = run("ehc", "train", database, *tiny, "--max-features", "2", "--exclude", "aspect")
    assert result.code == 0
    for message in (
        "Skipped rock_cutting: too few graded assets",
        "soil_cutting: left out label (gives the grade away)",
        "soil_cutting: left out aspect (excluded)",
        "D+E is learned as one class (27 D, 3 E)",
        "culvert: the model is not clearly better than a guess",
    ):
        assert message in result.err
    studies = stored_studies(database)
    assert [study.asset_type for study in studies] == ["culvert", "soil_cutting"]
    assert max(len(subset.features) for study in studies for subset in study.search.subsets) == 2
    ranking = ranked(database)
    assert {ranking[row["asset_id"]]["ehc_class"] for row in noise} == {None}
    assert "not clearly better than a guess" in " ".join(
        run("explain", database, noise[0]["asset_id"], "--all").out.split()
    )
    cutting = ranking[next(row["asset_id"] for row in cuttings if row["cracks"] and row["seepage"])]
    assert cutting["ehc_p_d"] == pytest.approx(9 * cutting["ehc_p_e"], rel=1e-3)
    assert cutting["ehc_p_b"] == cutting["ehc_p_c"] == 0
    assert ranking["rock_cutting-0-0000"]["ehc_class"] is None
    assert "Name one with --type" in run("ehc", "choose", database, "1").err
    assert len(json.loads(run("ehc", "show", database, "--type", "Soil cutting", "--json").out)) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train"], "too few graded assets"),
        (["train", "--type", "embankmnet"], "Did you mean 'embankment'"),
        (["train", "--max-features", "0"], "--max-features"),
        (["show"], "holds no ehc model"),
        (["choose", "1"], "holds no ehc model"),
    ],
)
def test_bad_input_exits_2(network, register, run, arguments, message):
    result = run("ehc", arguments[0], network(register(12)), *arguments[1:])
    assert result.code == 2 and message in result.err


def test_a_state_of_another_format_asks_for_training(trained):
    state = load_states(trained, "ehc")["embankment"]
    with pytest.raises(InputError, match="train` again"):
        EHC.bind("embankment", replace(state, facts={**state.facts, "format": 0}))


@pytest.mark.parametrize("asset_type", EARTHWORKS)
def test_sample_is_a_form_with_gaps_that_follows_frailty(asset_type):
    frailty = np.linspace(0, 1, 600)
    form = EHC.sample(np.random.default_rng(0), asset_type, frailty)
    assert len(form) >= 12 and {len(values) for values in form.values()} == {600}
    assert frailty[form["seepage"] == "flowing"].mean() > frailty[form["seepage"] == "dry"].mean() + 0.4
    assert 10 < list(form["seepage"]).count(None) < 90
    assert not EHC.sample(np.random.default_rng(0), "gravity_wall", frailty)


def test_bridges_that_training_never_saw(real_data, network, run, ranked):
    """Each quarter is left ungraded in turn. One quarter has too few D bridges to judge by, so the means count."""
    with real_data("pennsylvania-bridges.csv").open(newline="") as stream:
        bridges = [row | {"asset_type": "bridge"} for row in csv.DictReader(stream)]
    scores = []
    for quarter in range(4):
        database = network([row | {"grade": ""} if at % 4 == quarter else row for at, row in enumerate(bridges)])
        assert run("ehc", "train", database, "--quick").code == 0
        assert len(stored_studies(database)[0].subset.features) <= 32

        rows = ranked(database)
        unseen = [rows[row["asset_id"].strip()] for row in bridges[quarter::4]]
        grades, given = np.array([row["grade"] for row in bridges[quarter::4]]), [row["ehc_class"] for row in unseen]
        chances = np.array([[row[name] for name in CHANCES[:4]] for row in unseen])
        assert chances.mean(axis=0) == pytest.approx([np.mean(grades == grade) for grade in "ABCD"], rel=0.25)
        auc = roc_auc_score(grades >= "C", chances[:, 2:].sum(axis=1))
        macro_f1 = f1_score(grades, given, average="macro")
        scores.append([balanced_accuracy_score(grades, given), macro_f1, log_loss(grades, chances), auc])
    balanced, macro_f1, loss, auc = np.mean(scores, axis=0)
    assert balanced >= 0.63 and macro_f1 >= 0.58 and loss <= 0.60 and auc >= 0.905, scores
