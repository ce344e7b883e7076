name: default/site
description: The kind of asset, and its size and water where they were not measured. Unknown water is never dry.

parameters:
  unknown_length: {value: 100, placeholder: true, range: [50, 200], limits: [0.01, 1000000], description: "Length where none is recorded, m"}
  unknown_height: {value: 8, placeholder: true, range: [5, 15], limits: [0.01, 1000], description: "Height where none is recorded, m"}
  ru_good_drainage: {value: 0.1, placeholder: true, range: [0.05, 0.15], limits: [0, 1], description: Pore-pressure ratio with good drainage}
  ru_unknown_drainage: {value: 0.2, placeholder: true, range: [0.15, 0.25], limits: [0, 1], description: "The same, with drainage not recorded"}
  ru_poor_drainage: {value: 0.25, placeholder: true, range: [0.25, 0.3], limits: [0, 1], description: "The same, with poor drainage"}
  ru_failed_drainage: {value: 0.35, placeholder: true, range: [0.3, 0.45], limits: [0, 1], description: "The same, with failed drainage"}
  ru_waterlogged: {value: 0.49, limits: [0, 1], description: "The same, with water at the surface", source: "The weight of water over that of soil, 9.81 over 20 kN/m3"}
  water_good_drainage: {value: 0.1, placeholder: true, range: [0.05, 0.2], limits: [0, 1], description: "Water behind a wall with good drainage, as a share of its height"}
  water_unknown_drainage: {value: 0.25, placeholder: true, range: [0.2, 0.3], limits: [0, 1], description: "The same, with drainage not recorded"}
  water_poor_drainage: {value: 0.35, placeholder: true, range: [0.3, 0.5], limits: [0, 1], description: "The same, with poor drainage"}
  water_failed_drainage: {value: 0.6, placeholder: true, range: [0.5, 0.9], limits: [0, 1], description: "The same, with failed drainage"}

inputs: # of the wall model, which may not be installed
  base_width: number
  backfill_angle: number

rules:
  _slope: coalesce(asset_type IN ('soil_cutting', 'embankment'), false)
  _wall: coalesce(asset_type IN ('gravity_wall', 'retaining_wall'), false)
  _rock_face: coalesce(asset_type = 'rock_cutting', false)
  _excavation: coalesce(asset_type = 'excavation', false)
  _has_shape: (_slope AND angle IS NOT NULL) OR (_wall AND base_width IS NOT NULL)
  _water_table:
    description: How far up the asset the water table comes, as a share of its height, by the worst that is recorded
    value: >-
      least(1, greatest(coalesce(1 - water_depth / nullif(height, 0), 0), coalesce(asset.water_height / nullif(height, 0), 0),
      coalesce(asset.ru / nullif(ru_waterlogged, 0), 0)))

assume:
  length:
    cases:
      - {when: "coalesce(asset.length > 0, false)", then: asset.length}
      - {when: "coalesce(chainage_end <> chainage_start, false)", then: abs(chainage_end - chainage_start), because: from its chainage}
      - {else: unknown_length, because: none is recorded}
  height:
    cases:
      - {when: "coalesce(asset.height > 0, false) OR _excavation", then: asset.height}
      - {when: _wall AND base_width IS NOT NULL, then: null, because: a real base is not checked against a guessed height}
      - {else: unknown_height, because: none is recorded}
  ru:
    cases:
      - {when: asset.ru IS NOT NULL OR _wall OR NOT (_slope OR _needs_soil), then: asset.ru}
      - {when: drainage IS NULL, then: "greatest(ru_unknown_drainage, ru_waterlogged * _water_table)", because: unknown water is never dry}
      - {when: drainage = 'good', then: "greatest(ru_good_drainage, ru_waterlogged * _water_table)", because: "from its good drainage, and any recorded water"}
      - {when: drainage = 'poor', then: "greatest(ru_poor_drainage, ru_waterlogged * _water_table)", because: "from its poor drainage, and any recorded water"}
      - {else: "greatest(ru_failed_drainage, ru_waterlogged * _water_table)", because: "from its failed drainage, and any recorded water"}
  water_height:
    cases:
      - {when: asset.water_height IS NOT NULL OR NOT _wall, then: asset.water_height}
      - {when: drainage IS NULL, then: "greatest(water_unknown_drainage, _water_table) * height", because: unknown water is never dry}
      - {when: drainage = 'good', then: "greatest(water_good_drainage, _water_table) * height", because: "from its good drainage, and any recorded water"}
      - {when: drainage = 'poor', then: "greatest(water_poor_drainage, _water_table) * height", because: "from its poor drainage, and any recorded water"}
      - {else: "greatest(water_failed_drainage, _water_table) * height", because: "from its failed drainage, and any recorded water"}

examples:
  - name: unknown water is never dry
    given: {asset_type: embankment, grade: A}
    expect: {ru: 0.2}
  - name: water at the surface is wet, however good the drains
    given: {asset_type: soil_cutting, height: 8, drainage: good, water_depth: 0}
    expect: {ru: 0.49}
  - name: water stands behind a wall
    given: {asset_type: gravity_wall, height: 3, base_width: 0.9}
    expect: {water_height: 0.75}
