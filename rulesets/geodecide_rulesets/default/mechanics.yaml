name: default/mechanics
description: >-
  What calculations add to the rate. No rule names a model: every installed one counts in the same way, by the roles
  of its outputs. Any answer lifts the grade's rate smoothly, within a bound, since the asset has stood so far. Only an
  answer that rests on measurements also counts at its face value.

parameters:
  assumed_strength_lift: {value: 10, placeholder: true, range: [4, 12], limits: [1, 50], description: The most by which assumed strengths multiply the grade's rate}
  measured_strength_lift: {value: 20, placeholder: true, range: [12, 30], limits: [1, 50], description: "The same, for measured strengths with other inputs assumed"}
  design_loading_rate: {value: 0.1, placeholder: true, range: [0.02, 0.3], limits: [0, 1], description: How often a year brings the wet weather that the models take}
  earthquake_rate: {value: 0.0021, placeholder: true, range: [0.0004, 0.01], limits: [0, 1], description: "How often a year brings the earthquake of kh: once in 475 years"}
  mechanics_weight: {value: 1, placeholder: true, range: [0.4, 2.5], limits: [0, 1000], description: Multiplies all that the mechanics add}
  steep_face: {value: 60, placeholder: true, range: [50, 70], limits: [1, 90], description: "The angle at which a face 10 m high that no model checks is like a slope at its limit"}
  slender_wall: {value: 3, placeholder: true, range: [2.5, 4], limits: [1, 100], description: "The same, for a wall's height over its base"}
  unchecked_wall_weakness: {value: 0.6, placeholder: true, range: [0.5, 0.75], limits: [0, 1], description: The weakness of a wall that carries a load and cannot be checked}
  shape_share: {value: 0.05, placeholder: true, range: [0.01, 0.1], limits: [0, 1], description: The share of shape alone in the weakness of an asset that a model checks}

inputs:
  strengthening: number # the share of the calculated weakness that works have removed, from 0 to 1

# An answer is still a measured one where only these are assumed. Each is safe, or matters little.
minor_inputs: [unit_weight, cohesion, wall_unit_weight, surcharge, backfill_angle, "*_cov", distribution]

rules:
  loading_rate: {value: design_loading_rate, export: false} # a calibration may replace this, by asset type

  # Each of these runs from 0 to 1, and is one half at the limit of stability. A probability stops at 0 and 1 while
  # the factor of safety goes on changing, so the two are averaged, and no two different slopes tie.

  _margin_score: 1 / (1 + least(abs(model_fos), 1000) ** 2)
  _wet_score: (coalesce(model_conditional_probability, _margin_score) + coalesce(_margin_score, model_conditional_probability)) / 2
  _annual_score: least(1, model_annual_probability / nullif(design_loading_rate, 0))
  _model_score:
    cases:
      - when: coalesce(_wet_score, _annual_score, model_earthquake_probability) IS NOT NULL
        then: greatest(coalesce(_wet_score, 0), coalesce(model_probability_without_fos, 0), coalesce(_annual_score, 0))

  # Shape, ground and recorded water rank rock, and other faces that no model checks. Elsewhere shape has a small share,
  # which parts two assets whose factors of safety have both fallen to nothing. With no shape, ground that is weaker or
  # wetter than usual still counts.

  _middling_rock: (weak_rock_friction + rock_friction) / 2
  _usual_friction:
    cases: [{when: _slope OR _wall, then: unknown_soil_friction}, {else: _middling_rock}]
  _face_friction: # a high cohesion stands in for a low angle, as in default/soils
    cases:
      - when: friction_angle IS NOT NULL AND NOT (_no_strength AND _rock_face)
        then: greatest(friction_angle, 1, least(_soil_friction, clay_friction) * least(1, coalesce(asset.cohesion, 0) / undrained_cohesion))
      - {when: soil_class = 'unknown', then: _usual_friction}
      - else: _soil_friction
  _dryness: # a model feels the water for itself
    cases:
      - {when: _has_shape, then: 1}
      - else: greatest(0.1, 1 + ru_good_drainage - greatest(coalesce(asset.ru, ru_good_drainage), ru_waterlogged * _water_table))
  _steepness:
    cases:
      - {when: _wall, then: "(height / greatest(base_width, 0.05) / slender_wall) ** 2"}
      - {when: NOT _excavation, then: "(angle / steep_face * _middling_rock / greatest(1, _face_friction * _dryness)) ** 2 * (height / 10) ** 0.7"}
  _ground_score:
    cases: [{when: _model_score IS NULL, then: "1 - least(1, round(_face_friction * _dryness / _usual_friction, 9)) ** 3"}]
  _ground_alone: >-
    _model_score IS NULL AND (_slope OR (_rock_face AND angle IS NULL)
    OR (_wall AND NOT coalesce(surcharge > 0 OR backfill_angle > 0 OR asset.water_height > 0 OR kh > 0, false)))
  _weakness:
    description: How weak the calculations find it, from 0 to 1
    cases:
      - {when: _model_score IS NOT NULL, then: "(1 - shape_share) * _model_score + shape_share * coalesce(1 - 1 / (1 + _steepness), _model_score)"}
      - {when: _ground_alone, then: "nullif(_ground_score, 0)", because: its ground is weaker or wetter than usual}
      - {when: _wall, then: "greatest(unchecked_wall_weakness, _ground_score)", because: it carries a load and cannot be checked}
      - else: 1 - 1 / (1 + _steepness)
  _earthquake_score:
    cases:
      - {when: _model_score IS NOT NULL, then: "coalesce((model_earthquake_probability + 1 / (1 + least(abs(model_earthquake_fos), 1000) ** 2)) / 2, model_earthquake_probability)"}
      - {when: kh > 0, then: "1 - 1 / ((1 + coalesce(_steepness, 0)) * (1 + 2 * kh) ** 2)"} # a kh of 0.2 halves what margin is left
  _earthquake_share: coalesce(least(1, earthquake_rate / nullif(earthquake_rate + design_loading_rate, 0)) * _earthquake_score ** 3, 0)

  _refurbished_share: # as a plan credits it
    cases: [{when: "coalesce(_refurbished_on > _strength_found AND NOT _strength_assumed, false)", then: refurbish_effect}, {else: 0}]
  _weakness_left: mechanics_weight * (1 - least(1, greatest(_refurbished_share, coalesce(strengthening, 0))))
  _lift_bound:
    cases: [{when: _strength_assumed OR _stiff, then: assumed_strength_lift}, {else: measured_strength_lift}]
  _lift: # The cube keeps it small for the many assets that are near their limit on assumed inputs, and yet stand.
    description: What the mechanics add, in multiples of the grade's rate
    value: _weakness_left * (_lift_bound - 1) * (coalesce(_weakness, 0) ** 3 * (1 - _earthquake_share) + _earthquake_share)
  _measurements_stand: NOT (_no_strength OR (_undrained AND _stiff)) AND NOT coalesce(_renewed_on > _strength_found, false)
  _measured_rate:
    description: Failures a year that measurements imply. Each loading has its own frequency
    cases:
      - when: _measurements_stand AND NOT _stiff # so high a cohesion may come from an undrained test, whatever its angle
        then: >-
          _weakness_left * (loading_rate * coalesce(model_measured_probability, 0)
          + earthquake_rate * coalesce(model_measured_earthquake_probability, 0)
          + coalesce(model_measured_annual_probability, 0))
      - else: 0

  # The models already feel bad drainage and wet weather, as water. So what they add is divided by those two factors,
  # and each cause counts once.
  mechanics_factor:
    description: Stability, as calculated
    export: false
    value: 1 + coalesce((_lift + _measured_rate / nullif(_aged_rate, 0)) / nullif(_drainage_factor * _weather_factor, 0), 0)

examples:
  - name: on assumed soil, a slope at its limit has about twice its grade's rate
    given: {asset_type: soil_cutting, grade: C, soil_type: clay, model_conditional_probability: 0.5, model_fos: 1}
    expect: {failure_rate: 0.00425}
  - name: and the worst has ten times
    given: {asset_type: soil_cutting, grade: C, soil_type: clay, model_conditional_probability: 1, model_fos: 0}
    expect: {failure_rate: 0.02}
  - name: drainage adds to that, and does not multiply it
    given: {asset_type: soil_cutting, grade: C, drainage: failed, model_conditional_probability: 1, model_fos: 0}
    expect: {failure_rate: 0.026}
  - name: a measured probability counts as often as its loading comes
    given: {grade: A, model_measured_probability: 0.3, model_measured_earthquake_probability: 1}
    expect: {failure_rate: 0.0323}
  - name: good strengths never clear grade E
    given: {asset_type: embankment, grade: E, cohesion: 50, friction_angle: 35, model_conditional_probability: 0}
    expect: {failure_rate: 0.02}
