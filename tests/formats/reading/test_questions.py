"""A value is used as it was meant, or the user is asked, and the option in the question answers it."""

import json
import shlex
from datetime import date

import pytest

from geodecide import InputError
from geodecide.formats.reading.asset_types import asset_type_of

QUESTIONS = [
    ("id;length\na;1.234\n", "--decimal comma", "length", 1234),
    ("id;length\na;1.234\n", "--decimal point", "length", 1.234),
    ('id,length\na,"1,234"\n', "--decimal point", "length", 1234),
    ("id,inspected\na,03/04/2024\n", "--dates day-first", "inspected_on", date(2024, 4, 3)),
    ("id,inspected\na,03/04/2024\n", "--dates month-first", "inspected_on", date(2024, 3, 4)),
    ("id,inspected\na,24-03-04\n", "--dates year-first", "inspected_on", date(2024, 3, 4)),
    ("id,angle\na,1:3\n", "--ratio v:h", "angle", 18.435),
    ("id,angle\na,1.5 : 1\n", "--ratio h:v", "angle", 33.690),
    ("id,angle\na,2\nb,1.5\n", '--column "angle (h:v)=angle"', "angle", 26.565),
    ("id,Ru %\na,0.25\n", '--column "ru (ratio)=Ru %"', "ru", 0.25),
    ("id,Ru %\na,0.25\n", '--column "ru (%)=Ru %"', "ru", 0.0025),
    ("id,Ru %\na,0.25\nb,30%\n", '--column "ru (ratio)=Ru %"', "ru", 0.25),
    ("id,CONSEQUENCE\na,4\nb,1\n", "--column criticality=CONSEQUENCE", "criticality", 4),
    ("id,consequence\na,16\nb,25\n", "--column consequence_score=consequence", "consequence_score", 16),
    ("id,Cost\na,2.5\n", "--column cost=Cost", "cost", 2.5),
    ("Site Ref,grade\nN-1,B\n", '--column "asset_id=Site Ref"', "grade", "B"),
    ("id,lat,lon\na,-2.1,54.2\nb,-2.2,54.3\n", "--coordinates swapped", "latitude", 54.2),
    ("id,lat,lon\na,-2.1,54.2\nb,-2.2,54.3\n", "--coordinates as-given", "latitude", -2.1),
    ("id,lat,lon\na,128.57,35.17\n", "--coordinates swapped", "longitude", 128.57),
    ("id,lat,lon\na,300000,400000\n", "--crs EPSG:27700", "latitude", 52.598),
    ("id,shape\na,POINT (400000 300000)\n", "--crs EPSG:27700", "longitude", -2.001),
    ("id,shape\na,POINT (400000 300000)\n", "--crs none", "shape", "POINT (400000 300000)"),
]


@pytest.mark.parametrize(("text", "option", "column", "value"), QUESTIONS)
def test_the_option_in_a_question_answers_it(read, text, option, column, value):
    with pytest.raises(InputError) as question:
        read(text)
    assert option in str(question.value)
    flag, answer = shlex.split(option)
    answers = {"columns": dict([answer.split("=")])} if flag == "--column" else {flag[2:]: answer}
    assert read(text, **answers).column(column)[0] == (
        pytest.approx(value, abs=1e-3) if type(value) is float else value
    )


def test_the_command_line_takes_every_answer(run, write, db, stored):
    path = write("r.csv", "site,lat,lon,angle,chainage\nLow bank,-2.1,54.2,1:2,3.5\n")
    assert (run("import", db, path, "--type", "embankment").code, db.exists()) == (2, False)
    options = "--type embankment --make-ids --coordinates swapped --ratio v:h --chainage km --column name=site"
    assert run("import", db, path, *options.split()).code == 0
    (row,) = stored(db).values()
    assert (row["name"], row["latitude"], round(row["angle"]), row["chainage_start"]) == ("Low bank", 54.2, 27, 3500)


def test_money_and_clean_values_raise_no_question_or_remark(read):
    text = "id,type,consequence,cost,ru (%),angle,lat,lon\na,embankment,250000,40,25,3,52,-1\n"
    text += "b,embankment,80,9000,1,30,,\n"
    assert read(text).remarks == ""


def test_slopes_as_gradients(read):
    spellings = ["1V:2H", "2H:1V", "1 in 2", "50%", "1v to 2h", "1:2 (V:H)", "V1:H2", "26.565°", "1 on 2"]
    text = "id,angle\n" + "".join(f"s{at},{spelling}\n" for at, spelling in enumerate(spellings))
    assert read(text).column("angle") == pytest.approx([26.565] * len(spellings), abs=1e-3)
    for header, cell in [("angle (%)", 50), ("Angle (H:V)", "2:1"), ("angle (1 in n)", 2), ("slope_angle_pct", 50)]:
        assert read(f"id,{header}\na,{cell}\n").column("angle") == pytest.approx([26.565], abs=1e-3)


def test_a_chosen_column_takes_the_unit_in_its_header_or_name(read):
    columns = {"height": "MAXHTFT", "length (yd)": "Run", "angle": "PercentGrade", "water_depth": "Depth in feet max"}
    (row,) = read("id,MAXHTFT,Run,PercentGrade,Depth in feet max\na,10,100,100,20\n", columns=columns).rows.values()
    assert row == pytest.approx({"height": 3.048, "length": 91.44, "angle": 45, "water_depth": 6.096})


def test_a_size_of_zero_is_not_known(read):
    register = read("id,height,length,angle,cohesion\na,0,0.0,0,0\n")
    assert register.rows == {"a": {"cohesion": 0}}
    assert "height in 1 line, length in 1 line" in register.remarks


def test_a_databases_first_or_last_day_retires_no_asset(read):
    register = read("id,built_on,retired_on\na,1965,30/12/1899\nb,,9999-12-31\nc,,2020-05-01\n")
    assert register.rows == {"a": {"built_on": date(1965, 1, 1)}, "b": {}, "c": {"retired_on": date(2020, 5, 1)}}


def test_an_unknown_word_is_reported_once_with_its_count(read):
    with pytest.raises(InputError) as refusal:
        read("id,grade\n" + "".join(f"s{at},{'Poor' if at % 3 else 'Good'}\n" for at in range(300)))
    good, poor = str(refusal.value).splitlines()
    assert "line 2, column 'grade': 'Good' is not one of" in good and good.endswith("(100 lines: also 5, 8, 11, ...)")
    assert "'Poor'" in poor and "(200 lines" in poor


def test_likely_headers_are_offered_and_not_taken(read):
    offered = {
        "Max Height (m)": ("height", "6"), "Route Criticality": ("criticality", "High"),
        "Last Exam Date": ("inspected_on", "03/04/2024"), "SlopeLen": ("length", "120"), "ELR": ("route", "ECM1"),
        "Drain Cond": ("drainage", "poor"), "frcition angle": ("friction_angle", "28"),
    }  # fmt: skip
    others = {"Fence height": "2", "Drainage type": "pipe", "Slope": "north face", "Crack length": "3"}
    cells = {header: cell for header, (_, cell) in offered.items()} | others
    register = read(f"id,{','.join(cells)}\na,{','.join(cells.values())}\n")
    assert register.rows["a"].keys() == cells.keys()
    assert register.remarks.count("looks like") == len(offered)
    for header, (name, _) in offered.items():
        assert f"'{header}' looks like {name}," in register.remarks


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        (
            "embankment",
            "Embankments|Railway Embankment|EMBANKMENT (FLOOD)|Earth bank|embankmnet|Fill slope|Rockfill bank",
        ),
        ("soil_cutting", "Cutting|cuttings|Soil Cut|Cut slope|Cutting - soil|Soil/Rock Cut|SoilCutting|Soil slope"),
        ("rock_cutting", "Rock Cuttings|Cutting (rock)|Rock slope|Cutting in rock|Rock face"),
        ("gravity_wall", "Masonry wall|Gravity Retaining Walls|Gabion wall|Dry stone wall|Retaining wall"),
        (None, "Sheet pile wall|Culvert|Embankment drain|mine_embankment|Natural slope|Noise wall|River bank|Routine"),
    ],
)
def test_words_for_types(meant, spellings):
    for spelling in spellings.split("|"):
        assert asset_type_of(spelling) == (meant or spelling.lower().replace(" ", "_")), spelling


def test_types_are_interpreted_aloud_unless_the_map_says(read, write):
    text = "id,type\na,Canal embankment\nb,Canal embankment\nc,Culvert\nd,Cutting\n"
    register = read(text, map=write("map.yaml", "values: {asset_type: {cutting: cutting}}"))
    assert register.column("asset_type") == ["embankment", "embankment", "culvert", "cutting"]
    assert register.rows["a"]["original asset_type"] == "Canal embankment"
    assert "'Canal embankment' as embankment (2)" in register.remarks
    assert "no model assesses the types 'Culvert' (1)," in register.remarks


def features(write, ids, **properties):
    rows = [
        {"type": "Feature", "id": own, "properties": {name: values[at] for name, values in properties.items()}}
        for at, own in enumerate(ids)
    ]
    return write("r.geojson", json.dumps({"type": "FeatureCollection", "features": rows}))


def test_a_features_number_is_an_id_only_if_it_does_not_count_rows(read, write):
    for ids, properties in [([0, 1], {}), ([14, 90], {"ObjectId": [14, 90]})]:
        with pytest.raises(InputError, match=r"--column asset_id=EwkRef\b.*only count the rows"):
            read(features(write, ids, Note=["p", "q"], EwkRef=["E7", "E9"], **properties))
    assert list(read(features(write, [0, 1], grade="AB"), columns={"asset_id": "id"}).rows) == ["0", "1"]
    assert read(features(write, [7, "b"], grade="AB")).rows == {"7": {"grade": "A"}, "b": {"grade": "B"}}
    assert "--column asset_id=asset_code" in read("ID,asset_code\n1,E7\n2,E9\n").remarks


def test_made_ids_do_not_depend_on_order_values_or_other_rows(read):
    first = read("site,lat,lon,grade\nBank,53.1,-1.5,C\nBank,53.2,-1.5,D\nWall,53.2,-1.5,A\n", make_ids=True)
    later = read("lon,lat,grade\n-1.6,53.3,A\n-1.500001,53.1,E\n", make_ids=True)
    assert len(first.rows) == 3
    assert later.rows[next(iter(first.rows))]["grade"] == "E"
    assert len(read("route,chainage,side\nM,1+200,L\nM,1+200,R\n", make_ids=True).rows) == 2
    with pytest.raises(InputError, match="needs a position"):
        read("grade\nA\n", make_ids=True)


def test_fractions_in_a_column_that_is_always_in_per_cent(read):
    clays = "id,plasticity_index\na,0.35\nb,0.5\n"
    with pytest.raises(InputError, match=r"plasticity_index \(ratio\)=plasticity_index"):
        read(clays)
    assert read(clays, columns={"plasticity_index (ratio)": "plasticity_index"}).column("plasticity_index") == [35, 50]
