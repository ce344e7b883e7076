"""What `default` makes of inspections, works and failures, imported as separate files."""

import pytest

FOUND = {"grade": "E", "moving": True, "drainage": "failed", "inspected_on": "2023-05-01"}
SOUND = {"grade": "B", "moving": False, "drainage": "good", "inspected_on": "2023-05-01"}
# Each job's name, and whether it ends the grade E, the movement and the failed drainage.
JOBS = {
    "Renew": (True, True, True),
    "Full reconstruction of embankment (2023)": (True, True, True),
    "Wall replacement and new drainage": (True, True, True),
    "Soil nailing": (False, True, False),
    "Replace anchors": (False, False, False),
    "Drainage renewal": (False, False, True),
    "Drain rehabilitation": (False, False, True),
    "Drain inspection": (False, False, False),
    "Fence renewal": (False, False, False),
    "Partial rebuild": (False, False, False),
    "Design of renewal": (False, False, False),
    "Tree felling": (False, False, False),
    "maintain": (False, False, False),
}
# Each asset's first inspection, and the events that follow it.
HISTORIES = {
    **{job: (FOUND, {"treatment": job, "completed_on": "2023-09-01"}) for job in JOBS},
    "renewed earlier": (FOUND, {"treatment": "renew", "completed_on": "2023-04-30"}),
    "renewed, then mown": (
        FOUND,
        {"treatment": "renew", "completed_on": "2023-09-01"},
        {"treatment": "mowing", "completed_on": "2023-12-01"},
    ),
    "renewed and graded": (
        FOUND | {"committed": "renew"},
        {"treatment": "renew", "completed_on": "2023-09-01"},
        {"grade": "A", "inspected_on": "2024-01-10"},
    ),
    "moving again": (
        FOUND,
        {"treatment": "renew", "completed_on": "2023-09-01"},
        {"moving": True, "inspected_on": "2024-01-10"},
    ),
    "promised more": (FOUND | {"committed": "renew"}, {"treatment": "drain", "completed_on": "2023-09-01"}),
    "undated, old work": ({"grade": "E"}, {"treatment": "renew", "completed_on": "2011-09-01"}),
    "undated, new work": ({"grade": "E"}, {"treatment": "renew", "completed_on": "2023-09-01"}),
    "failed": (SOUND, {"failed_on": "2024-02-20"}),
    "failed, visited": (SOUND, {"failed_on": "2024-02-20"}, {"inspected_on": "2024-02-22", "drainage": "good"}),
    "failed, graded": (SOUND, {"failed_on": "2024-02-20"}, {"inspected_on": "2024-02-22", "grade": "B"}),
    "failed, repaired": (
        SOUND,
        {"failed_on": "2024-02-20"},
        {"treatment": "Slip repair", "completed_on": "2024-02-25"},
    ),
    "failed, fenced": (SOUND, {"failed_on": "2024-02-20"}, {"treatment": "Fence repair", "completed_on": "2024-02-25"}),
    "failed long ago": ({"grade": "B"}, {"failed_on": "1995-02-20"}),
    "no access": ({"grade": "C", "inspected_on": "2019-04-01"}, {"inspected_on": "2024-02-01", "name": "locked gate"}),
    "never seen": ({},),
}


@pytest.fixture(scope="module")
def rows(make_network, assess):
    files = {}
    for name, events in HISTORIES.items():
        for position, event in enumerate(events):
            register = {} if position else {"asset_type": "embankment", "criticality": 3, "height": 5}
            files.setdefault((position, "completed_on" in event), []).append({"asset_id": name} | register | event)
    return assess(make_network(*(files[key] for key in sorted(files))))


@pytest.mark.parametrize("job", JOBS)
def test_a_job_ends_only_what_it_mends(rows, job):
    row = rows[job]
    assert (not row["mandatory"], "moving" not in row["reason"], "drainage" not in row["reason"]) == JOBS[job]
    assert row["action"].startswith("Renew urgently" if row["mandatory"] else "Re-inspect after work")
    assert bool(row["offer"]) == row["mandatory"]


def test_a_remedy_counts_only_after_the_finding(rows):
    mandatory = ["renewed earlier", "moving again", "undated, old work"]
    suspended = ["renewed, then mown", "renewed and graded", "undated, new work"]
    assert [name for name in mandatory + suspended if rows[name]["mandatory"]] == mandatory


def test_a_renewal_ends_the_defects_and_the_commitment(rows):
    row = rows["renewed and graded"]
    assert (row["reason"], row["risk"], row["committed"], row["offer"]) == ("Grade A", 200, False, set())
    assert rows["promised more"]["committed_treatment"] == "renew"


def test_a_failure_is_mandatory_until_a_grade_or_a_repair_answers_it(rows):
    for name in ("failed", "failed, visited", "failed, fenced"):
        assert rows[name]["action"] == rows["failed long ago"]["action"] == "Inspect the failure urgently; renew"
        assert (rows[name]["priority"], rows[name]["mandatory"]) == ("P1", True)
        assert rows[name]["reason"].startswith("Failed on 2024-02-20")
    for name in ("failed, graded", "failed, repaired"):
        assert (rows[name]["reason"], rows[name]["risk"]) == ("Grade B, failed before", pytest.approx(1200))


def test_only_a_grade_meets_an_inspection(rows):
    assert (rows["no access"]["overdue"], str(rows["no access"]["inspection_due"])) == (True, "2022-04-01")
    assert rows["never seen"]["overdue"]
