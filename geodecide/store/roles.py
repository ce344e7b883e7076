"""How each column's values behave in time. The role decides which of a row's dates a value takes, and what is
known of it on an earlier day."""

from typing import Literal

from geodecide.contract.standard import DRAINAGE, GRADE

type Role = Literal["finding", "work", "failure", "override", "commitment", "lasting", "other"]

COMMITTED = "committed"
OVERRIDE = ("override_priority", "override_reason", "override_by", "override_until")

_NO, _YES = ("false", "no", "n", "0"), ("true", "yes", "y", "1")

# What an inspection finds, with the spellings of each value from best to worst.
_SEVERITIES: dict[str, list[tuple[str, ...]]] = {
    GRADE.name: [(choice,) for choice in GRADE.choices],
    DRAINAGE.name: [(choice,) for choice in DRAINAGE.choices],
    "moving": [_NO, _YES],
    "failed_before": [_NO, _YES],
}

# What an asset is, where it is and what it is made of: as true before it was written down as after.
_LASTING = """
    asset_type name route chainage chainage_start chainage_end side latitude longitude easting northing geometry
    built_on retired_on length height angle criticality consequence cost soil_type plasticity_index unit_weight
    cohesion friction_angle unit_weight_cov cohesion_cov friction_angle_cov distribution base_depth top_width
    base_width wall_unit_weight base_friction_angle backfill_angle bearing_capacity kh
"""

_ROLES: dict[str, Role] = {
    **dict.fromkeys([*_SEVERITIES, "inspected_on"], "finding"),
    **dict.fromkeys(["treatment", "completed_on"], "work"),
    "failed_on": "failure",
    **dict.fromkeys(OVERRIDE, "override"),
    COMMITTED: "commitment",
    **dict.fromkeys(_LASTING.split(), "lasting"),
}

LEADERS: dict[Role, str] = {"override": "override_priority", "work": "completed_on"}
"""A row that gives one of these starts a new whole: the role's other columns inherit nothing from earlier rows."""


def role_of(name: str) -> Role:
    return _ROLES.get(name, "other")


def severity(name: str, value: str, sql_type: str) -> str:
    """SQL for a number from 0 to 255 that is higher for a worse finding, and 0 for one that cannot be read."""
    if name == "treatment":  # neither of two works on one day is worse, but their order must not depend on the files'
        return f"(md5_number_lower(coalesce({value}::VARCHAR, '')) % 256)::BIGINT"
    if name not in _SEVERITIES:
        return "0"
    if sql_type == "BOOLEAN":
        return f"coalesce({value}::BIGINT + 1, 0)"
    levels = list(enumerate(_SEVERITIES[name], start=1))
    exact = " ".join(f"WHEN '{words[0]}' THEN {level}" for level, words in levels)
    loose = " ".join(f"WHEN '{word.lower()}' THEN {level}" for level, words in levels for word in words)
    return f"CASE {value}::VARCHAR {exact} ELSE CASE lower(trim({value}::VARCHAR)) {loose} ELSE 0 END END"
