name: default/soils
description: >-
  Drained strengths from the name of a soil, where none were measured. They are cautious values for the long term, to
  rank by and not to design with. Plastic clays take softened strengths, since first-time slides in fissured clay come
  well below the laboratory's peak (Skempton 1970, and 1977, "Slope stability of cuttings in brown London Clay").

parameters:
  peat_cohesion: {value: 0.5, placeholder: true, range: [0, 2], limits: [0, 5000], description: "Peat, kPa"}
  peat_friction: {value: 15, placeholder: true, range: [10, 20], limits: [0, 60], description: "Peat, degrees. Low, for the large strain that its fibres need"}
  soft_clay_cohesion: {value: 1, placeholder: true, range: [0, 2], limits: [0, 5000], description: "Soft or organic clay and silt, kPa"}
  soft_clay_friction: {value: 18, placeholder: true, range: [15, 22], limits: [0, 60], description: "Soft or organic clay and silt, degrees"}
  plastic_clay_cohesion: {value: 1, placeholder: true, range: [0, 3], limits: [0, 5000], description: "Plastic clay once softened, kPa"}
  plastic_clay_friction: {value: 20, placeholder: true, range: [17, 23], limits: [0, 60], description: "Plastic clay once softened, degrees"}
  clay_cohesion: {value: 4, placeholder: true, range: [2, 10], limits: [0, 5000], description: "Other clay, kPa"}
  clay_friction: {value: 24, placeholder: true, range: [20, 28], limits: [0, 60], description: "Other clay, degrees"}
  till_cohesion: {value: 5, placeholder: true, range: [2, 10], limits: [0, 5000], description: "Glacial till, kPa"}
  till_friction: {value: 30, placeholder: true, range: [26, 34], limits: [0, 60], description: "Glacial till, degrees"}
  silt_cohesion: {value: 4, placeholder: true, range: [1, 6], limits: [0, 5000], description: "Silt, kPa"}
  silt_friction: {value: 29, placeholder: true, range: [26, 32], limits: [0, 60], description: "Silt, degrees"}
  fill_cohesion: {value: 4, placeholder: true, range: [1, 6], limits: [0, 5000], description: "Mixed fill, kPa"}
  fill_friction: {value: 30, placeholder: true, range: [26, 33], limits: [0, 60], description: "Mixed fill, degrees"}
  sand_cohesion: {value: 2, placeholder: true, range: [0, 4], limits: [0, 5000], description: "Sand, kPa"}
  sand_friction: {value: 34, placeholder: true, range: [30, 37], limits: [0, 60], description: "Sand, degrees"}
  gravel_cohesion: {value: 2, placeholder: true, range: [0, 3], limits: [0, 5000], description: "Gravel, kPa"}
  gravel_friction: {value: 38, placeholder: true, range: [34, 42], limits: [0, 60], description: "Gravel, degrees"}
  rockfill_cohesion: {value: 3, placeholder: true, range: [0, 5], limits: [0, 5000], description: "Rockfill, for its interlock, kPa"}
  rockfill_friction: {value: 42, placeholder: true, range: [38, 46], limits: [0, 60], description: "Rockfill, degrees"}
  chalk_cohesion: {value: 10, placeholder: true, range: [2, 20], limits: [0, 5000], description: "Chalk, kPa"}
  chalk_friction: {value: 34, placeholder: true, range: [30, 39], limits: [0, 60], description: "Chalk, degrees"}
  weak_rock_cohesion: {value: 15, placeholder: true, range: [5, 30], limits: [0, 5000], description: "Weak or weathered rock, kPa"}
  weak_rock_friction: {value: 30, placeholder: true, range: [25, 35], limits: [0, 60], description: "Weak or weathered rock, degrees"}
  rock_cohesion: {value: 40, placeholder: true, range: [20, 100], limits: [0, 5000], description: "Other rock, as a jointed mass, kPa"}
  rock_friction: {value: 38, placeholder: true, range: [33, 45], limits: [0, 60], description: "Other rock, as a jointed mass, degrees"}
  unknown_soil_cohesion: {value: 4, placeholder: true, range: [2, 6], limits: [0, 5000], description: "An unknown soil is a middling one, kPa"}
  unknown_soil_friction: {value: 28, placeholder: true, range: [24, 31], limits: [0, 60], description: "An unknown soil is a middling one, degrees"}
  unknown_unit_weight: {value: 20, placeholder: true, range: [18, 21], limits: [5, 40], description: "Of any soil, kN/m3"}

  plastic_index: {value: 30, placeholder: true, range: [25, 35], description: The plasticity index from which a soil is a plastic clay}
  undrained_friction: {value: 15, placeholder: true, range: [10, 17], description: "Below this angle, a strength may be an undrained one"}
  undrained_cohesion: {value: 30, placeholder: true, range: [25, 45], limits: [1, 5000], description: "The least cohesion that is taken as a short-term one, kPa"}
  assumed_cohesion_cov: {value: 0.5, limits: [0, 1], description: Scatter of an assumed cohesion, source: "JCSS Probabilistic Model Code, the top of 10-50% for drained cohesion"}
  assumed_friction_cov: {value: 0.2, limits: [0, 0.5], description: Scatter of an assumed friction angle, source: "JCSS Probabilistic Model Code, the top of 10-20% for tan phi"}
  backfill_cohesion_credit:
    description: The share of a backfill's cohesion that is relied on
    value: 0
    limits: [0, 1]
    source: Cohesion is lost as backfill cracks and wets. A 3 m wall with F = 20 on it has F = 0.99 without it

rules:
  # The first class with one of the name's words is taken, so the weaker part of a mixture governs.
  _named_soil:
    classify:
      of: soil_type
      words:
        peat: peat*, muskeg, bog, turf, swamp*, marsh*, fen, pt
        soft clay: >-
          organic, alluvium, alluvial clay*, alluvial silt*, soft ... clay*, soft ... silt*, clay ... soft, marine clay*,
          estuarine, tidal flat*, quick clay*, sensitive clay*, leda, champlain, mud, gyttja, topsoil, alluvial deposit*,
          soft ground, soft ... till, till ... soft, oh, ol
        plastic clay: >-
          london clay*, clay ... london, landslip*, landslide*, gault, oxford clay*, kimmeridg*,
          weald clay*, lias, ampthill, barton clay*, atherfield,
          wadhurst, reading beds, reading clay*, reading formation, woolwich, lambeth, fuller* ... earth, boom clay*,
          pierre shale*, bearpaw, yazoo, beaumont clay*, eagle ford, black cotton, benton*, expansive, fat clay*,
          high* plastic*, clay* ... high* plastic*, fissured clay*, fissured ... clay*, clay shale*, ch, cv
        till: till, tills, boulder clay*, diamict*, moraine, glacial clay*
        clay: clay, clays, clayey, cohesive, plastic clay*, brickearth, head, colluvium, cl, ci
        silt: >-
          silt, silts, silty, loess, loam*, ml, mh, rock flour, putty chalk, structureless chalk, overburden,
          soil ... rock, soil ... bedrock, rock ... soil, residual soil*, completely decomposed, completely weathered
        rockfill: rockfill, rock fill, stone fill, riprap, rip rap, crushed rock, crushed stone, cobble*, boulders
        fill: fill, made ground, ash, spoil
        sand: sand, sands, sandy ... gravel*, granular, greensand
        gravel: gravel, gravels, ballast, scree, talus
        chalk: chalk
        weak rock: >-
          mudstone*, mudrock*, claystone*, siltstone*, shale*, marl*, coal measures, phyllite, tuff, weathered,
          decomposed, saprolite, weak ... rock, soft ... rock, weak ... sandstone*
        rock: >-
          rock, bedrock, sandstone*, limestone*, gritstone*, dolomite, granit*, basalt*, dolerite, gneiss, schist*,
          slate*, quartzite, andesite, conglomerate, greywacke
  soil_class:
    description: The class of its soil
    export: false
    cases:
      - when: coalesce(plasticity_index >= plastic_index, false) AND coalesce(_named_soil NOT IN ('peat', 'soft clay'), true)
        then: {text: plastic clay}
        because: by its plasticity index
      - else: coalesce(_named_soil, 'unknown')
  _soil_cohesion:
    table:
      key: soil_class
      values: {
        peat: peat_cohesion, soft clay: soft_clay_cohesion, plastic clay: plastic_clay_cohesion, clay: clay_cohesion,
        till: till_cohesion, silt: silt_cohesion, fill: fill_cohesion, sand: sand_cohesion,
        gravel: gravel_cohesion, rockfill: rockfill_cohesion, chalk: chalk_cohesion, weak rock: weak_rock_cohesion,
        rock: rock_cohesion, unknown: unknown_soil_cohesion}
  _soil_friction:
    table:
      key: soil_class
      values: {
        peat: peat_friction, soft clay: soft_clay_friction, plastic clay: plastic_clay_friction, clay: clay_friction,
        till: till_friction, silt: silt_friction, fill: fill_friction, sand: sand_friction,
        gravel: gravel_friction, rockfill: rockfill_friction, chalk: chalk_friction, weak rock: weak_rock_friction,
        rock: rock_friction, unknown: unknown_soil_friction}
  # The constant-volume angle of a clay falls with its plasticity. The relation is that of BS 8002, at second hand.
  _plastic_friction: 42 - 12.5 * log10(greatest(plasticity_index, 1))

  # A low angle may be an undrained strength, which says nothing of the long term. Its cohesion is then cut to the soil's
  # own, and gives back friction in its place: all the soil's where it holds the ground up for a day, which takes about
  # 0.18 of the weight times the height, and sharply less below that. So less of either strength is never better.
  _undrained: coalesce(asset.friction_angle < undrained_friction, false)
  _holding_cohesion: greatest(undrained_cohesion, 0.18 * coalesce(asset.unit_weight, unknown_unit_weight) * coalesce(asset.height, unknown_height))
  _stiff: coalesce(asset.cohesion >= _holding_cohesion, false) AND asset.friction_angle IS NOT NULL AND _needs_soil
  _clay_friction: least(_soil_friction, clay_friction, coalesce(_plastic_friction, 60))
  _least_friction:
    cases:
      - {when: _wall, then: "_clay_friction * least(1, 2 * coalesce(asset.cohesion, 0) / undrained_cohesion)"} # it has a wall to hold it up
      - {when: _stiff, then: _clay_friction}
      - else: 0.8 * _clay_friction * least(1, coalesce(asset.cohesion, 0) / _holding_cohesion) ** 2
  _no_strength: coalesce(asset.friction_angle = 0 AND coalesce(asset.cohesion, 0) = 0, false) # zeros that stand for blanks
  _strength_unknown: asset.friction_angle IS NULL OR _no_strength
  _strength_assumed: _strength_unknown OR (_undrained AND _stiff)
  _wide_scatter: _needs_soil AND (_strength_unknown OR (_strength_assumed AND NOT _wall))
  _needs_soil: _has_shape OR (NOT _excavation AND NOT _rock_face AND (soil_type IS NOT NULL OR asset.friction_angle IS NOT NULL))

assume:
  friction_angle:
    cases:
      - {when: NOT _needs_soil, then: asset.friction_angle}
      - {when: _strength_unknown AND soil_class = 'unknown' AND plasticity_index IS NULL, then: _soil_friction, because: an unknown soil is taken as a middling one}
      - {when: _strength_unknown, then: "least(_soil_friction, coalesce(_plastic_friction, 60))", because: typical of its class of soil}
      - when: _undrained
        then: greatest(_least_friction, least(asset.friction_angle, 0.8 * _clay_friction))
        because: an undrained strength says nothing of the long term
      - {when: _wall, then: "greatest(_least_friction, asset.friction_angle)", because: so cohesive a backfill has at least this friction}
      - else: asset.friction_angle
  cohesion:
    cases:
      - {when: NOT _needs_soil, then: asset.cohesion}
      - {when: _wall AND _undrained, then: 0, because: an undrained strength says nothing of the long term}
      - {when: _wall, then: "coalesce(asset.cohesion, 0) * backfill_cohesion_credit", because: backfill cohesion is not relied on}
      - {when: _no_strength, then: _soil_cohesion, because: strengths of 0 are taken as not measured}
      - {when: _strength_unknown AND soil_class = 'unknown', then: "least(_soil_cohesion, coalesce(asset.cohesion, _soil_cohesion))", because: an unknown soil is taken as a middling one}
      - {when: _strength_unknown, then: "least(_soil_cohesion, coalesce(asset.cohesion, _soil_cohesion))", because: typical of its class of soil}
      - {when: _undrained, then: "least(_soil_cohesion, clay_cohesion, coalesce(asset.cohesion, 0))", because: an undrained strength says nothing of the long term}
      - {else: "coalesce(asset.cohesion, 0)", because: "none is recorded, so none is relied on"}
  unit_weight:
    cases:
      - {when: _needs_soil, then: "coalesce(asset.unit_weight, unknown_unit_weight)", because: typical of soil}
      - else: asset.unit_weight
  cohesion_cov:
    cases:
      - {when: _wide_scatter AND NOT _wall, then: "greatest(coalesce(asset.cohesion_cov, 0), assumed_cohesion_cov)", because: an assumed strength has wide scatter}
      - else: asset.cohesion_cov
  friction_angle_cov:
    cases:
      - {when: _wide_scatter, then: "greatest(coalesce(asset.friction_angle_cov, 0), assumed_friction_cov)", because: an assumed strength has wide scatter}
      - else: asset.friction_angle_cov

examples:
  - name: a plastic clay takes its softened strength
    given: {asset_type: soil_cutting, soil_type: Weathered London Clay}
    expect: {soil_class: plastic clay, cohesion: 1, friction_angle: 20, cohesion_cov: 0.5}
  - name: so does any soil of high plasticity
    given: {asset_type: embankment, soil_type: sandy clay, plasticity_index: 45}
    expect: {soil_class: plastic clay}
  - name: an unknown soil is a middling one
    given: {asset_type: embankment, height: 6, angle: 30}
    expect: {soil_class: unknown, friction_angle: 28}
  - name: an undrained strength never clears a slope
    given: {asset_type: soil_cutting, height: 10, angle: 35, cohesion: 150, friction_angle: 2, soil_type: Gault}
    expect: {cohesion: 1, friction_angle: 20}
  - name: backfill cohesion is not relied on
    given: {asset_type: gravity_wall, cohesion: 11, friction_angle: 29}
    expect: {cohesion: 0}
  - name: unless the engineer gives it credit
    given: {asset_type: gravity_wall, cohesion: 11, friction_angle: 29, backfill_cohesion_credit: 0.5}
    expect: {cohesion: 5.5}
  - name: soil over rock is soil
    given: {soil_type: Overburden on bedrock}
    expect: {soil_class: silt}
  - name: wet ground is known by its everyday names
    given: {soil_type: Fen deposits}
    expect: {soil_class: peat}
  - name: an undrained strength too low to hold the slope up lowers its angle too
    given: {asset_type: embankment, height: 10, angle: 25, unit_weight: 20, cohesion: 18, friction_angle: 0}
    expect: {friction_angle: 4.8}
