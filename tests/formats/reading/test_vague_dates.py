"""Dates of building and of failure, as old records give them."""

from datetime import date

import pytest

from geodecide import InputError

LAST_YEAR = date.today().year - 1


def column(header, texts):
    return f"id,{header}\n" + "".join(f'{at},"{text}"\n' for at, text in enumerate(texts, 101))


def test_an_asset_counts_as_built_from_the_earliest_year(read):
    years = {
        "c. 1890": 1890, "circa 1890": 1890, "1890s": 1890, "1890-95": 1890, "March 1985": 1985, "1962": 1962,
        "1850, widened 1930": 1850, "pre-1900": None, "Victorian": None, "19th century": None, "c1650": None,
        "unknown": None,
    }  # fmt: skip
    register = read(column("built_on", years))
    assert register.column("built_on") == [year and date(year, 1, 1) for year in years.values()]
    assert register.column("original built_on")[0] == "c. 1890"


def test_a_failure_with_no_exact_date_still_counts(read):
    year = LAST_YEAR - 1
    meanings = {
        "c. 1890": True, "1970s": True, "2001": True, "historic": True, "date unknown": True, "unknown": True,
        "not sure": True, "never": None, "No failures": None, str(LAST_YEAR): date(LAST_YEAR, 12, 31),
        f"Jan {year}": date(year, 1, 31), f"04/{year}": date(year, 4, 30), f"{year}-04": date(year, 4, 30),
        f"c. {year}": date(LAST_YEAR, 12, 31), f"winter {year}/{LAST_YEAR % 100}": date(LAST_YEAR, 12, 31),
    }  # fmt: skip
    rows = read(column("failed_on", meanings)).rows.values()
    assert [row.get("failed_on", row.get("failed_before")) for row in rows] == [*meanings.values()]


def test_unknown_is_no_failure_in_a_register(read):
    assert read(column("failed_on", ["unknown", ""])).rows == {"101": {}, "102": {}}


def test_a_slip_in_a_date_and_a_failure_that_may_be_going_on_must_be_mended(read):
    texts = ["31/02/2020", "30 Febuary 2020", "1/6/2020 or so", "last week", "Mar-12", "No. 3 slip", str(LAST_YEAR + 2)]
    with pytest.raises(InputError) as error:
        read(column("failed_on", texts))
    assert str(error.value).count("is not a date") == len(texts)
