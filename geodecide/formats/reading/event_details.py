"""The columns that, in a list of works or of failures, describe the job or the slip and not the asset."""

from collections.abc import Collection

from geodecide.contract.standard import COMPLETED_ON, FAILED_ON
from geodecide.formats.text import fold

POSITION = ("latitude", "longitude", "easting", "northing", "geometry")
STRETCH = ("chainage", "chainage_start", "chainage_end")
PLACE = ("name", *POSITION, *STRETCH)
ORIGINAL_FAILED_ON = f"original {FAILED_ON.name}"
"""The column that keeps what a file said of a failure that has no exact date."""

_DETAILS = {
    FAILED_ON.name: ("failure", {"cost", "consequence", "length", "height", "angle", *PLACE}),
    COMPLETED_ON.name: ("work", {"cost", "length", "height", *PLACE}),
}


def detail_names(columns: Collection[str]) -> dict[str, str]:
    """For each such column of a file, the name that says whose it is, such as `work_cost`."""
    taken = set(map(fold, columns))
    return {
        name: f"{kind}_{fold(name)}"
        for dated_by, (kind, details) in _DETAILS.items()
        for name in columns
        if dated_by in columns and fold(name) in details and f"{kind}_{fold(name)}" not in taken
    }


def is_detail(name: str) -> bool:
    """Whether a column holds such a detail of an event, as `work_cost` and `inspection_latitude` do."""
    kind, _, detail = name.partition("_")
    return detail in dict([*_DETAILS.values(), ("inspection", {*PLACE})]).get(kind, ())
