name: wet-winter
description: >-
  The default ruleset in a wet winter: more pore pressure in slopes, more water behind walls, and more
  failures of every grade, most where drainage is poor. No input is ever made better.
extends: default

parameters:
  wet_ru_rise: {value: 0.15, placeholder: true, range: [0.05, 0.25], limits: [0, 1], description: Added to the pore-pressure ratio}
  wet_ru_limit: {value: 0.55, source: "Water at ground level gives a ratio of 9.81 over the unit weight, which is 0.55 at 18 kN/m3"}
  wet_water_rise: {value: 0.25, placeholder: true, range: [0.1, 0.5], limits: [0, 1], description: "Added to the water behind a wall, as a share of its height"}
  wet_good_drainage: {value: 1.3, placeholder: true, range: [1.1, 1.5], description: Times the grade's rate}
  wet_unknown_drainage: {value: 1.8, placeholder: true, range: [1.5, 2], description: Times the grade's rate}
  wet_poor_drainage: {value: 2.5, placeholder: true, range: [2, 3], description: Times the grade's rate}
  wet_failed_drainage: {value: 3, placeholder: true, range: [3, 5], description: Times the grade's rate}

inputs:
  wetness: number # of the shallow slip model, which takes it in place of ru

assume:
  wetness:
    description: raised for a wet winter
    value: least(1, parent.wetness + wet_ru_rise / ru_waterlogged)
  ru:
    description: raised for a wet winter
    value: greatest(parent.ru, least(parent.ru + wet_ru_rise, wet_ru_limit))
  water_height:
    description: raised for a wet winter
    value: >-
      coalesce(greatest(parent.water_height, least(parent.water_height + wet_water_rise * height, height)),
      parent.water_height)

rules:
  # This is what moves rock cuttings, and assets that have only a grade.
  _weather_factor:
    cases:
      - {when: drainage IS NULL, then: wet_unknown_drainage, because: "wet winter, drainage not recorded"}
      - {when: drainage = 'good', then: wet_good_drainage, because: "wet winter, good drainage"}
      - {when: drainage = 'poor', then: wet_poor_drainage, because: "wet winter, poor drainage"}
      - {else: wet_failed_drainage, because: "wet winter, failed drainage"}

examples:
  - name: pore pressure rises
    given: {asset_type: soil_cutting, ru: 0.1}
    expect: {ru: 0.25}
  - name: so does the water in the face of a slope
    given: {asset_type: soil_cutting, wetness: 0.8}
    expect: {wetness: 1}
  - name: a wetter record is never improved
    given: {asset_type: soil_cutting, ru: 0.6}
    expect: {ru: 0.6}
  - name: water rises behind a wall, up to its top
    given: {asset_type: gravity_wall, height: 4, water_height: 3.5}
    expect: {water_height: 4}
  - name: a rock cutting moves a little with good drainage
    given: {asset_type: rock_cutting, grade: C, drainage: good}
    expect: {failure_rate: 0.0026}
  - name: and most with poor drainage
    given: {asset_type: rock_cutting, grade: C, drainage: poor}
    expect: {failure_rate: 0.01}
