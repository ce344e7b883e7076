"""Times `import` of one register in each format, as whole processes, beside the same table as CSV.

    python benchmarks/gis.py [--assets 200000] [--repeats 3] [--only gpkg geojson] [--narrow]

The register has 55 columns, or with --narrow nine. In the GIS files each asset is also a line of five vertices on the
British grid, which `import` brings to WGS 84. The first CSV has no lines at all, and the second has them as WKT.
"""

import argparse
import os
import tempfile
import warnings

import duckdb
import numpy as np
import pyogrio
import shapely
from commands import command_of, make_network, measure

VERTICES = 5
NARROW = "asset_id, asset_type, latitude, longitude, inspected_on, grade, criticality, height, angle"
GRID = "EPSG:27700"
DRIVERS = {"gpkg": "GPKG", "shp": "ESRI Shapefile", "gdb": "OpenFileGDB", "geojson": "GeoJSON"}
FILES = {
    "csv": "assets.csv",
    "wkt": f"lines.csv --crs {GRID}",
    "parquet": f"lines.parquet --crs {GRID}",
    **{ending: f"assets.{ending}" for ending in DRIVERS},
}


def lines(assets):
    rng = np.random.default_rng(1)
    starts = rng.uniform((380_000, 150_000), (520_000, 400_000), (assets, 1, 2))
    return shapely.linestrings((starts + rng.uniform(5, 40, (assets, VERTICES, 2)).cumsum(axis=1)).round(2))


def prepare(assets, formats, narrow):
    make_network("plain.duckdb", assets, seed=assets)
    shapes = lines(assets)
    with duckdb.connect() as connection:
        connection.execute("ATTACH 'plain.duckdb' (READ_ONLY)")
        columns = NARROW if narrow else "COLUMNS(lambda name: name <> 'geometry')"
        connection.execute(f"CREATE TABLE assets AS SELECT {columns} FROM plain.assets")
        connection.execute("COPY assets TO 'assets.csv'")
        connection.register("shapes", {"geometry": shapely.to_wkb(shapes)})
        # A GIS keeps the position in the geometry.
        connection.execute(
            "CREATE TABLE layer AS SELECT * EXCLUDE (latitude, longitude) FROM assets POSITIONAL JOIN shapes"
        )
        if "wkt" in formats:
            connection.execute(
                "COPY (SELECT * REPLACE (st_geomfromwkb(geometry) AS geometry) FROM layer) TO 'lines.csv'"
            )
        if "parquet" in formats:
            connection.execute("COPY layer TO 'lines.parquet'")
        for ending in DRIVERS.keys() & formats:
            with warnings.catch_warnings(action="ignore"):  # a Shapefile cuts the names short
                pyogrio.write_arrow(
                    connection.sql("FROM layer"), FILES[ending], driver=DRIVERS[ending], crs=GRID,
                    geometry_name="geometry", geometry_type="LineString",
                )  # fmt: skip


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="*", default=list(FILES), choices=list(FILES))
    parser.add_argument("--narrow", action="store_true")
    options = parser.parse_args()
    formats = dict.fromkeys(["csv", *options.only])
    prepare(options.assets, formats, options.narrow)
    results = {name: measure(command_of(f"import new.duckdb {FILES[name]}"), options.repeats) for name in formats}
    print(f"{options.assets:,} assets\n\n| File | Seconds | x CSV |\n|---|---|---|")
    for name, (seconds, _) in results.items():
        print(f"| `{FILES[name]}` | {seconds:.2f} | {seconds / results['csv'][0]:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
