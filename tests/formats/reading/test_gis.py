"""The same assets come out in the same places, from every GIS format and coordinate system."""

import json
import shutil
import sqlite3
import warnings
from contextlib import closing
from datetime import date
from zipfile import ZipFile

import duckdb
import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import CRS, Geod

import geodecide
from geodecide import InputError

# A point on the British grid and on WGS 84, from PyGeodesy's documentation of `Osgr.toLatLon`. A transformation with
# no grid file is good to a few metres.
EAST, NORTH, LATITUDE, LONGITUDE = 651409.903, 313177.270, 52.65798, 1.71605
FEW_METRES = 1e-4
LINE = shapely.LineString([(EAST - 100, NORTH), (EAST + 20, NORTH), (EAST + 100, NORTH)])
FIELDS = {
    "asset_id": np.array(["007", "Café"], dtype=object),
    "friction_angle": np.array([28.5, np.nan]),
    "inspected_on": np.array(["2024-03-04", "NaT"], dtype="datetime64[D]"),
}
DRIVERS = {"gpkg": "GPKG", "shp": "ESRI Shapefile", "gdb": "OpenFileGDB", "geojson": "GeoJSON"}


def save(path, shapes=(LINE, None), crs="EPSG:27700", fields=FIELDS, **options):
    with warnings.catch_warnings(action="ignore"):
        pyogrio.raw.write(
            path, shapely.to_wkb(shapes), list(fields.values()), list(fields), driver=DRIVERS[path.suffix[1:]], crs=crs,
            geometry_type=shapes[0].geom_type, **options,
        )  # fmt: skip
    return path


def check(register):
    line, unplaced = register.rows["007"], register.rows["Café"]
    assert (line["friction_angle"], line["inspected_on"], unplaced) == (28.5, date(2024, 3, 4), {})
    assert (line["latitude"], line["longitude"]) == pytest.approx((LATITUDE, LONGITUDE), abs=FEW_METRES)
    assert line["length"] == pytest.approx(200 / 1.00038, abs=0.02)  # the grid's scale factor there
    vertices = shapely.get_coordinates(line["geometry"])
    assert len(vertices) == 3 and vertices.mean(axis=0) == pytest.approx((LONGITUDE, LATITUDE), abs=2e-4)


@pytest.mark.parametrize("ending", DRIVERS)
def test_formats_on_a_national_grid_and_zipped(read, tmp_path, ending):
    (tmp_path / "layer").mkdir()
    check(read(save(tmp_path / "layer" / f"my slopes.{ending}")))
    (tmp_path / "layer" / "readme.txt").write_text("Not a table")
    check(read(tmp_path / shutil.make_archive(tmp_path / "all", "zip", tmp_path, "layer")))


def test_other_ways_to_hold_a_shape(read, write, tmp_path):
    head, tail = "asset_id,friction_angle,inspected_on,{}\n007,28.5,2024-03-04,", "\nCafé,,,\n"
    geojson = shapely.to_geojson(LINE).replace('"', '""')
    check(read(f'{head.format("Outline")}"{LINE.wkt}"{tail}', crs="27700"))
    check(read(f'{head.format("geom")}"SRID=27700;{shapely.force_3d(LINE).wkt}"{tail}'))
    check(read(f"{head.format('the_geom')}{LINE.wkb_hex}{tail}", crs="EPSG:27700"))
    check(read(f'{head.format("geo_shape")}"{geojson}"{tail}', crs="EPSG:27700"))

    rows = f"FROM (VALUES ('007', 28.5, DATE '2024-03-04', '{LINE.wkt}'::GEOMETRY), ('Café', NULL, NULL, NULL))"
    note = json.dumps({"version": "1.0.0", "primary_column": "g", "columns": {"g": geoparquet_column()}})
    duckdb.connect().execute(
        f"COPY (SELECT * REPLACE (st_aswkb(g) AS g) {rows} t(asset_id, friction_angle, inspected_on, g))"
        f" TO '{tmp_path / 'r.parquet'}' (KV_METADATA {{geo: '{note}'}})"
    )
    check(read(tmp_path / "r.parquet"))

    attributes = {"asset_id": "007", "friction_angle": 28.5, "inspected_on": 1709510400000}
    features = [
        {"attributes": attributes, "geometry": {"paths": [LINE.coords[:]]}},
        {"attributes": {"asset_id": "Café"}},
    ]
    esri = {"geometryType": "esriGeometryPolyline", "spatialReference": {"wkid": 27700}, "features": features}
    check(read(write("r.json", json.dumps(esri))))


def geoparquet_column():
    crs = json.loads(CRS("EPSG:27700").to_json().replace("'", ""))
    return {"encoding": "WKB", "geometry_types": ["LineString"], "crs": crs}


KML = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<NetworkLink><Link><href>more.kml</href></Link></NetworkLink>
<Folder><name>Cuttings</name><Placemark><name>Mill Lane</name>
  <ExtendedData><Data name="id"><value>007</value></Data>
    <SchemaData><SimpleData name="height">n/a</SimpleData></SchemaData></ExtendedData>
  <MultiGeometry><LineString><coordinates>30,0,9 30.01,0,9</coordinates></LineString>
    <LineString><coordinates> 31, 0
      31.03,0 </coordinates></LineString></MultiGeometry></Placemark></Folder>
<Folder><name>Walls</name><Placemark><description><![CDATA[<table><tr><td>id</td><td>W&amp;1</td></tr>
  <tr bgcolor="#D4E4F3"><td>height</td><td>4.5</td></tr>
  <tr><td>grade</td><td>&lt;Null&gt;</td></tr></table>]]></description>
  <Polygon><outerBoundaryIs><LinearRing><coordinates>30,1 30.2,1 30.2,1.2 30,1.2 30,1</coordinates></LinearRing>
  </outerBoundaryIs></Polygon></Placemark></Folder></Document></kml>"""


def test_kml(read, write, tmp_path):
    write("more.kml", KML.replace("007", "linked"))
    with ZipFile(tmp_path / "r.kmz", "w") as archive:
        archive.writestr("doc.kml", KML)
    rows = read(write("r.kml", KML)).rows
    assert rows == read(tmp_path / "r.kmz").rows
    assert [row.pop("geometry").geom_type for row in rows.values()] == ["MultiLineString", "Polygon"]
    along_the_equator = 6378137 * np.radians(0.04)
    cutting = {
        "name": "Mill Lane",
        "folder": "Cuttings",
        "latitude": 0,
        "longitude": 31.01,
        "length": along_the_equator,
    }
    assert rows.keys() == {"007", "W&1"} and rows["007"] == pytest.approx(cutting, abs=0.01)
    assert rows["W&1"] == pytest.approx({"height": 4.5, "folder": "Walls", "latitude": 1.1, "longitude": 30.1})
    assert list(read(tmp_path / "r.kml", layer="walls").rows) == ["W&1"]


def test_a_placemarks_own_id_serves_unless_a_program_counted_it_off(read, write):
    def kml(*ids):
        marks = "".join(f'<Placemark id="{own}"><name>Bank {at}</name></Placemark>' for at, own in enumerate(ids))
        return write("r.kml", f"<kml><Document>{marks}</Document></kml>")

    assert list(read(kml("W1", "W2")).rows) == ["W1", "W2"]
    for ids in (("ID_00000", "ID_00001"), ("slopes.1", "slopes.2")):
        with pytest.raises(InputError, match=r"asset_id=name.*only count the rows"):
            read(kml(*ids))


def test_lengths_agree_with_the_geodesic_anywhere(read):
    rng = np.random.default_rng(2)
    steps = rng.normal(size=(60, 4, 2)) * 10 ** rng.uniform(-4, -0.5, (60, 1, 1))
    lines = shapely.linestrings(rng.uniform((-170, -80), (170, 80), (60, 1, 2)) + steps.cumsum(axis=1))
    register = read(
        "id,wkt\n" + "".join(f'a{at},"{line.wkt}"\n' for at, line in enumerate(lines)), coordinates="as-given"
    )
    assert register.column("length") == pytest.approx(list(map(Geod(ellps="WGS84").geometry_length, lines)), abs=0.008)


def test_easting_and_northing_need_their_system(read):
    text = f"id,Easting,Northing\na,{EAST},{NORTH}\nb,0,0\n"
    assert "--crs" in read(text).remarks and read(text).column("latitude") == [None, None]
    for grid in (text, text.replace("Easting,Northing", "POINT_X,POINT_Y")):
        assert read(grid, crs="EPSG:27700").column("latitude") == [pytest.approx(LATITUDE, abs=FEW_METRES), None]
    with pytest.raises(InputError, match="'EPSG:1' is not a known coordinate system"):
        read(text, crs="EPSG:1")
    with pytest.raises(InputError, match="outside the area of Hong Kong 1980 Grid"):
        read(text, crs="EPSG:2326")
    with pytest.raises(InputError, match="cannot be in OSGB36"):
        read("id,easting,northing\na,-1.5,53.1\n", crs="EPSG:27700")


def test_a_grid_whose_north_comes_first_and_a_swapped_one(read):
    # Hong Kong's grid is defined with the northing first. Its origin is 22°18'43.68" N, 114°10'42.80" E on its own
    # datum, which is 5.5" to the north and 8.8" to the west of WGS 84.
    (row,) = read("id,easting,northing\na,836694.05,819069.80\n", crs="EPSG:2326").rows.values()
    origin = 22 + 18 / 60 + (43.68 - 5.5) / 3600, 114 + 10 / 60 + (42.80 + 8.8) / 3600
    assert (row["latitude"], row["longitude"]) == pytest.approx(origin, abs=FEW_METRES)
    swapped = "id,easting,northing\na,5540000,500000\n"
    with pytest.raises(InputError, match="easting and northing changed places"):
        read(swapped, crs="EPSG:32632")
    assert read(swapped, crs="EPSG:32632", coordinates="swapped").column("longitude") == [pytest.approx(9)]


def test_stray_positions_are_named_and_coastal_ones_are_not(read):
    text = "id,lat,lon\n" + "".join(f"s{at},{50.5 + at / 2},-3\n" for at in range(10))
    assert len(read(text).rows) == 10  # several are in the Irish Sea
    with pytest.raises(InputError, match=r"line 12.* swapped.*\n.*line 13.* at sea, far from the others"):
        read(f"{text}x,-3,53\ny,-53,-3\n")
    assert len(read(f"{text}x,-3,53\n", coordinates="as-given").rows) == 11


def collection(write, *features, **members):
    rows = [{"type": "Feature", "properties": own, "geometry": shape} for own, shape in features]
    return write("r.geojson", json.dumps({"type": "FeatureCollection", "features": rows, **members}))


POINT = {"type": "Point", "coordinates": [-3.5, 55.2, 80]}


def test_geometry_comes_before_columns_and_a_given_length_before_a_measured_one(read, write):
    line = {"type": "LineString", "coordinates": [[-3.5, 55.1], [-3.5, 55.3]]}
    register = read(
        collection(
            write,
            ({"id": "moved", "Lat": 55.9, "Lon": -3.5}, {"type": "Point", "coordinates": ["-3.5", "55.2"]}),
            ({"id": "garbled", "Lat": 612000, "Lon": "?!"}, {"type": "GeometryCollection", "geometries": [POINT]}),
            ({"id": "line", "length": 40}, line),
            ({"id": "columns", "Lat": 55.2, "Lon": -3.5}, None),
            ({"id": "nowhere"}, {"type": "Point", "coordinates": [0, 0]}),
            ({"id": "broken"}, {"type": "Point", "coordinates": "x"}),
            bbox=[-4, 55, -3, 56],
        )
    )
    assert register.column("latitude") == [pytest.approx(55.2)] * 4 + [None, None]
    assert register.column("length") == [None, None, 40, None, None, None]
    assert "The geometry was used" in register.remarks and "left out, in 1 feature: 6" in register.remarks


@pytest.mark.parametrize("members", [{"exceededTransferLimit": True}, {"numberMatched": 5000}])
def test_a_download_that_was_cut_short(read, write, members):
    path = collection(write, ({"id": "a"}, POINT), **members)
    with pytest.raises(InputError, match=r"partial register.*--partial"):
        read(path)
    assert list(read(path, partial=True).rows) == ["a"]


def test_a_shapefile_with_parts_missing(read, tmp_path):
    path = save(tmp_path / "r.shp", encoding="cp1252")
    for ending in (".prj", ".cpg"):
        path.with_suffix(ending).unlink()
    with pytest.raises(InputError, match=r"are not degrees.*--crs"):
        read(path)
    check(read(path, crs="EPSG:27700"))
    path.with_suffix(".dbf").unlink()
    with pytest.raises(InputError, match=r"Put its \.dbf beside it"):
        read(path)


def test_a_shapefile_that_was_cut_short_in_its_headers_or_its_bytes(read, tmp_path):
    path = save(tmp_path / "r.shp", fields={"id": FIELDS["asset_id"], "wall_height_ft": np.array([10.0, 20])})
    assert "'wall_heigh' was cut short, and is read as height in m" in read(path).remarks
    assert read(path, columns={"height (ft)": "wall_height_ft"}).column("height") == pytest.approx([3.048, 6.096])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"its \.shp part was cut short"):
        read(path)


def test_arcs_in_text_and_deep_nests_are_named(read, write):
    nest = "GEOMETRYCOLLECTION (" * 20_000 + "POINT (-1 52)" + ")" * 20_000
    register = read(f'id,wkt\na,POINT (-1 52)\nb,"CIRCULARSTRING (-1 52, -1.1 52.1, -1.2 52)"\nc,{nest}\n')
    assert register.column("latitude") == [52, None, None] and "in 2 lines: 3, 4" in register.remarks
    nest = '{"type": "GeometryCollection", "geometries": [' * 20_000 + "]}" * 20_000
    path = write("r.json", f'{{"features": [{{"properties": {{"id": "a"}}, "geometry": {nest}}}]}}')
    assert "the geometry cannot be read" in read(path).remarks


def test_layers_and_their_own_keys(read, tmp_path):
    path = save(tmp_path / "r.gpkg", layer="Slopes")
    save(path, fields={"ref": np.array(["p", "q"], dtype=object)}, layer="Walls")
    with pytest.raises(InputError, match=r"layers Slopes, Walls\. Choose with --layer"):
        read(path)
    check(read(path, layer="slopes", crs="EPSG:2326"))  # the file's own system comes first
    check(read(save(tmp_path / "wrong.gpkg", crs="EPSG:2326"), crs="EPSG:27700"))  # unless it cannot be right
    with pytest.raises(InputError, match=r"asset_id=ref.*asset_id=fid"):
        read(path, layer="Walls")
    assert list(read(path, layer="Walls", columns={"asset_id": "fid"}).rows) == ["1", "2"]


@pytest.mark.parametrize("name", ["r.vrt", "r.gpkg", "r.shp", "r.gdb", "r.kml", "r.json", "r.csv"])
def test_a_link_to_another_file_is_not_followed_under_any_name(read, write, name):
    other = write("other.csv", "id\nsecret\n")
    for part in ("r.shx", "r.dbf"):
        write(part, "")
    layer = f'<OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>'
    with pytest.raises(InputError) as refusal:
        read(write(name, f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"))
    assert "secret" not in str(refusal.value)


def test_nor_is_one_inside_a_geopackage_or_a_zip(read, tmp_path):
    path = save(tmp_path / "r.gpkg")
    with ZipFile(tmp_path / "r.zip", "w") as archive:
        archive.write(path, "../../../outside.gpkg")
    check(read(tmp_path / "r.zip"))
    assert not list(tmp_path.parent.parent.glob("outside.gpkg"))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA writable_schema = ON")
        link = "CREATE VIRTUAL TABLE more USING VirtualText(other.csv, UTF-8)"
        database.execute("INSERT INTO sqlite_master VALUES ('table', 'more', 'more', 0, ?)", [link])
    with pytest.raises(InputError, match="'more' is a link to other data"):
        read(path)


def test_a_line_survives_import_rank_and_import_again(read, tmp_path, db):
    graded = FIELDS | {"grade": np.array(["D", "B"], dtype=object)}
    geodecide.import_files(db, save(tmp_path / "r.gpkg", fields=graded), asset_type="embankment")
    original = read(tmp_path / "r.gpkg").rows["007"]["geometry"]
    with geodecide.rank(db) as ranking:
        for ending in ("gpkg", "parquet", "geojson"):
            ranking.write(tmp_path / f"list.{ending}")
            assert read(tmp_path / f"list.{ending}").rows["007"]["geometry"].equals_exact(original, 1e-7)


def test_hong_kongs_grid(read, real_data):
    source = real_data("hong-kong-failures.csv")
    columns = {"asset_id": "incident", "published_lat": "lat", "published_lon": "lon"}
    rows = [row for row in read(source, columns=columns, crs="EPSG:2326").rows.values() if "latitude" in row]
    assert len(rows) > 9000
    assert max(abs(r["latitude"] - r["published_lat"]) + abs(r["longitude"] - r["published_lon"]) for r in rows) < 1e-5


def test_lettered_grid_references(read):
    """Each gives the position of its easting and northing, which the Ordnance Survey's lettering sets."""
    metres = {
        "TG 51409 13177": (651_409, 313_177), "sp123456": (412_300, 245_600), "NN 1667 7128": (216_670, 771_280),
        "HU 47 41": (447_000, 1_141_000), "SV9010": (90_000, 10_000),
    }  # fmt: skip
    by_letters = read("id,OS Grid Ref\n" + "".join(f"{text},{text}\n" for text in [*metres, "SP 1234 56"]))
    numbers = "".join(f"{text},{x},{y}\n" for text, (x, y) in metres.items())
    by_numbers = read(f"id,easting,northing\n{numbers}", crs="EPSG:27700")
    for name in ("latitude", "longitude"):
        assert by_letters.column(name) == [*by_numbers.column(name), None]
    assert "gives no position, in 1 line: SP 1234 56" in by_letters.remarks
