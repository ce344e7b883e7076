import json
import math
import operator
import random
from datetime import date
from pathlib import Path

import pytest

EXPRESSIONS = {
    "250000 * 4 * 8 * 300": 2.4e9,
    "7 / 2": 3.5,
    "7 // 2": 3,
    "0.1 + 0.2": 0.1 + 0.2,
    "2 ^ 3 + 2 ** 2": 12,
    "round(height / 3, 2)": 3.33,
    "height -- a comment": 10,
    "HEIGHT + asset.height": 20,
    "height BETWEEN 5 AND 10 AND grade IN ('C', 'D') AND grade NOT IN ('E')": True,
    "upper(name) || ' ' || height": "O'NEIL 10",
    "name LIKE 'O''%'": True,
    "(height > 5)::INTEGER": 1,
    "inspected_on + INTERVAL 1 YEAR": date(2025, 2, 28),
    "inspected_on + 1": date(2024, 3, 1),
    "as_of - inspected_on": 366,
    "inspected_on < '2024-03-01'": True,
    "date_diff('year', inspected_on, as_of)": 1,
    # Unknown spreads.
    "angle + 1": None,
    "greatest(height, angle)": None,
    "least(height, angle)": None,
    "concat(name, angle)": None,
    "nullif(height, angle)": None,
    "angle > 1": None,
    "coalesce(angle, height)": 10,
    "angle IS NULL OR angle > 1": True,
    # Nothing that is not finite gets out, or is compared.
    "height / 0": None,
    "0 / 0 > 1": None,
    "ln(0)": None,
    "sqrt(-1) < 5": None,
    "least(1 / 0, 5)": None,
    "1 / (1 / 0)": None,
    "1e308 * height > 0": None,
    "asin(height)": None,
    "height % 0": None,
    "inspected_on + 1e300": None,
    "'nan'::DOUBLE > 1": None,
}


def test_expressions(values):
    rules = "".join(f"  r{n}: {json.dumps(text)}\n" for n, text in enumerate(EXPRESSIONS))
    asset = {
        "height": 10,
        "grade": "C",
        "name": "O'Neil",
        "inspected_on": "2024-02-29",
        "as_of": "2025-03-01",
    }
    got = values(f"rules:\n  risk: 1\n{rules}", **asset)
    assert {text: got[f"r{n}"] for n, text in enumerate(EXPRESSIONS)} == EXPRESSIONS


def random_expression(rng, depth, asset):
    """An expression, and its value by Python's arithmetic, where unknown and non-finite are None."""
    if depth == 0:
        leaf = rng.choice([*asset, "0", "2", "0.5", "1e200"])
        return leaf, asset[leaf] if leaf in asset else float(leaf)
    (a, x), (b, y) = (random_expression(rng, rng.randrange(depth), asset) for _ in range(2))
    text, function = rng.choice(
        [(f"({a} + {b})", operator.add), (f"({a} - {b})", operator.sub), (f"({a} * {b})", operator.mul),
         (f"({a} / {b})", operator.truediv), (f"least({a}, {b})", min), (f"greatest({a}, {b})", max),
         (f"(sqrt({a}) + {b})", lambda x, y: math.sqrt(x) + y), (f"({a} < {b})::DOUBLE", operator.lt),
         (f"coalesce({a}, {b})", None)]
    )  # fmt: skip
    if function is None:
        return text, y if x is None else x
    try:
        value = None if None in (x, y) else float(function(x, y))
    except ZeroDivisionError, ValueError:
        value = None
    return text, value if value is not None and math.isfinite(value) else None


@pytest.mark.parametrize("seed", range(3))
def test_random_expressions_agree_with_python(values, seed):
    rng, asset = random.Random(seed), {"height": 7.0, "latitude": -3.0, "angle": None}
    cases = [random_expression(rng, 5, asset) for _ in range(100)]
    got = values("rules:\n  risk: 1\n" + "".join(f"  r{n}: {text}\n" for n, (text, _) in enumerate(cases)), **asset)
    assert [got[f"r{n}"] for n in range(100)] == [value for _, value in cases]


FORMS = """
inputs: {speed: number}
rules:
  risk: 1
  first:
    cases:
      - {when: speed >= 160, then: 4}
      - {when: height > 1, then: 3}
      - else: 1
  grid:
    table:
      key: [grade, criticality]
      values: {A: {1: 10, 2: first * 2}, b: {1: 30}}
  words:
    table: {key: route, values: {No: {text: it's north}}, else: {text: "{{elsewhere}} at {speed:,.1f}, {ru:.0%}"}}
  flag:
    table: {key: moving, values: {yes: 5, no: 1}}
  listed:
    separator: " + "
    all: [{when: speed > 1, then: {text: fast}}, {then: height}, {when: moving, then: {text: moving}}]
"""


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"speed": 200, "grade": "A", "criticality": 2}, {"first": 4, "grid": 8, "listed": "fast"}),
        ({"speed": 100, "height": 0.5, "moving": False}, {"first": 1, "flag": 1, "listed": "fast + 0.5"}),
        ({"height": 5}, {"first": None, "grid": None, "words": None, "flag": None}),
        (
            {"grade": "B", "criticality": 2, "route": "NO"},
            {"grid": None, "words": "it's north", "listed": None},
        ),
        ({"route": "So", "speed": 1200, "ru": 0.25}, {"words": "{elsewhere} at 1,200.0, 25%"}),
    ],
)
def test_forms(values, given, expected):
    got = values(FORMS, **given)
    assert {name: got[name] for name in expected} == expected


def test_extends_binds_late_and_parent_is_the_parents_definition(values, write):
    write(
        "base.yaml",
        "name: base\nparameters: {k: 2}\nassume: {ru: 'coalesce(ru, 0.1)'}\nrules: {a: k, risk: a * 10 + ru}",
    )
    write(
        "middle.yaml",
        "name: middle\nextends: base.yaml\nrules: {a: parent.a + 1}\nassume: {ru: parent.ru * 2}",
    )
    got = values("extends: middle.yaml\nparameters: {k: 5}\nrules: {a: parent.a * parent.k, raw: asset.ru}")
    assert got == {"a": 12, "risk": 120.2, "raw": None}


def test_a_rule_comes_before_a_column_of_the_same_name(network, ranked, write):
    rules = write("r.yaml", 'name: r\nrules: {height: asset.height * 2, risk: height + line_speed + "Line Speed"}')
    assert (
        ranked(network([{"id": "a", "type": "x", "height": 3, "Line Speed": 10}]), "--ruleset", rules)["a"]["risk"]
        == 26
    )


def test_examples_pass_and_fail(run, write):
    assert run("rules", "test", Path(__file__).parents[2] / "examples" / "main-line.yaml").code == 0
    wrong = "name: w\nextends: default\nexamples:\n  - given: {grade: C}\n    expect: {annual_probability: 0.5}"
    result = run("rules", "test", write("wrong.yaml", wrong))
    assert result.code == 1
    assert "line 5: annual_probability is 0.002, and the example expects 0.5" in result.out
    assert "0 examples passed, 1 failed" in " ".join(result.out.split())


def test_the_longest_chain_that_is_allowed_runs(values):
    chain = "".join(f"  r{n}: greatest(r{n - 1}, r{n - 1})\n" for n in range(1, 198))
    assert values(f"rules:\n  r0: height\n{chain}  risk: r197", height=3)["risk"] == 3
