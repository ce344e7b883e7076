"""A later file or correction is held against the places that the network is known to have."""

import pytest

import geodecide


def metres(rows):
    return [(row.get("chainage_start"), row.get("chainage_end")) for row in rows.values()]


def test_a_new_chainage_never_leaves_the_old_metres(db, load, edit, known, stored):
    register = "asset_id,asset_type,chainage\nX,x,{}\nY,x,1+000 - 1+100\nZ,x,2+000\n"
    load(register.format("12+345 - 12+500"))
    load(register.format("by the bridge"))
    assert metres(stored(db)) == [(None, None), (1000, 1100), (2000, 2000)]
    load(register.format("12+345 - 12+500"))
    assert metres(stored(db))[0] == (12_345, 12_500)
    edit(
        "UPDATE assets SET chainage = '14+000 - 14+100' WHERE asset_id = 'X';"
        "UPDATE assets SET chainage = 'unsure' WHERE asset_id = 'Y';"
        "UPDATE assets SET chainage = '3+000', chainage_end = 2500 WHERE asset_id = 'Z'"
    )
    edited = [(14_000, 14_100), (None, None), (2000, 2500)]
    assert metres(known()) == edited
    geodecide.record(db, "Z", chainage="4 km")
    geodecide.record(db, "X", failed_on="2025-01-01", chainage="by the bridge")
    assert metres(stored(db)) == [*edited[:2], (4000, 4000)]


def test_an_option_that_placed_the_network_cannot_be_forgotten(db, load, stored):
    register = "asset_id,asset_type,easting,northing,chainage\nX,x,{},210000,{}\n"
    load(register.format(450_000, 12.5), crs="EPSG:27700", chainage="km")
    placed = stored(db)
    load(register.format(450_000, 12.5))
    with pytest.raises(geodecide.InputError, match="Which grid are they on"):
        load(register.format(451_000, 12.5).replace("easting,northing", "X,Y"))
    with pytest.raises(geodecide.InputError, match=r"such as '13\.5', have none. Answer with --chainage"):
        load(register.format(450_000, 13.5))
    with pytest.raises(geodecide.InputError, match="old position"):
        geodecide.record(db, "X", easting=451_000)
    with pytest.raises(geodecide.InputError, match="easting and northing changed places"):
        load("asset_id,asset_type,easting,northing\nX,x,210000,450000\nY,x,210100,450100\n", crs="EPSG:27700")
    assert stored(db) == placed


def test_positions_that_are_swapped_onto_other_land(db, load, stored):
    header = "asset_id,asset_type,latitude,longitude\n"
    load(header + "A,x,50.1,8.6\nB,x,49.5,8.4\n")  # in Germany, whose mirror image is in Somalia
    swapped = header + "C,x,9.2,48.8\nD,x,9.9,49.8\n"
    with pytest.raises(geodecide.InputError, match="Are they swapped"):
        load(swapped)
    with pytest.raises(geodecide.InputError, match=r"line 2.*swapped, to judge by the known assets"):
        load(header + "C,x,9.2,48.8\n")
    with pytest.raises(geodecide.InputError, match="seem to be swapped"):
        geodecide.record(db, "A", latitude=8.6, longitude=50.1)
    load(header + "ELSEWHERE,x,40.4,-3.7\n")
    load(swapped, coordinates="swapped")
    assert (stored(db)["C"]["latitude"], stored(db)["ELSEWHERE"]["latitude"]) == (48.8, 40.4)
