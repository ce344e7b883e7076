name: default/likelihood
description: >-
  Failures a year on 100 m. What was seen leads: the grade's rate is the least that an asset can have, and each
  thing against it multiplies that once.

parameters:
  # No failure rates by grade are published. `geodecide calibrate` fits these to a network's own failures.
  rate_a: {value: 0.0002, placeholder: true, range: [0.0001, 0.0003], limits: [0, 1], description: Failures a year on 100 m at grade A}
  rate_b: {value: 0.0006, placeholder: true, range: [0.0003, 0.001], limits: [0, 1], description: Failures a year on 100 m at grade B}
  rate_c: {value: 0.002, placeholder: true, range: [0.001, 0.0035], limits: [0, 1], description: Failures a year on 100 m at grade C}
  rate_d: {value: 0.006, placeholder: true, range: [0.0035, 0.01], limits: [0, 1], description: Failures a year on 100 m at grade D}
  rate_e: {value: 0.02, placeholder: true, range: [0.01, 0.05], limits: [0, 1], description: Failures a year on 100 m at grade E}
  probability_floor: {value: 0.00001, placeholder: true, range: [0.000001, 0.00005], limits: [0, 1], description: No grade's rate is less than this}
  poor_drainage_factor: {value: 2, placeholder: true, range: [1.3, 3], limits: [1, 1000], description: What poor drainage multiplies the rate by}
  failed_drainage_factor: {value: 4, placeholder: true, range: [3, 8], limits: [1, 1000], description: What failed drainage multiplies it by}
  movement_factor: {value: 5, placeholder: true, range: [2, 10], limits: [1, 1000], description: What movement multiplies it by}
  past_failure_factor: {value: 2, placeholder: true, range: [1.2, 4], limits: [1, 1000], description: What a past failure multiplies it by}

  # `geodecide deterioration train` learns these from a network's own inspections.
  years_in_a: {value: 40, placeholder: true, range: [15, 60], limits: [0.1, 10000], description: Mean years in grade A}
  years_in_b: {value: 30, placeholder: true, range: [15, 40], limits: [0.1, 10000], description: Mean years in grade B}
  years_in_c: {value: 25, placeholder: true, range: [10, 35], limits: [0.1, 10000], description: Mean years in grade C}
  years_in_d: {value: 20, placeholder: true, range: [8, 25], limits: [0.1, 10000], description: Mean years in grade D}

inputs:
  ehc_class: text
  ehc_p_a: number
  ehc_p_b: number
  ehc_p_c: number
  ehc_p_d: number
  ehc_p_e: number
  deterioration_years_in_a: number
  deterioration_years_in_b: number
  deterioration_years_in_c: number
  deterioration_years_in_d: number

rules:
  # A calibration replaces these five, by asset type.
  grade_a_rate: {value: rate_a, export: false}
  grade_b_rate: {value: rate_b, export: false}
  grade_c_rate: {value: rate_c, export: false}
  grade_d_rate: {value: rate_d, export: false}
  grade_e_rate: {value: rate_e, export: false}

  # The grade that counts.

  ranked_grade:
    description: The recorded grade, or else the predicted one
    value: grade_label(coalesce(grade, ehc_class))
  _has_evidence:
    description: Something is known that bears on its chance of failing
    value: >-
      _moving OR _has_failed OR coalesce(ehc_p_a, _model_score) IS NOT NULL OR (NOT _excavation
      AND (((_wall OR angle IS NOT NULL) AND NOT _ground_alone) OR _badly_drained OR _override_band IS NOT NULL))
  wear_grade:
    description: The grade that it was last known to have
    export: false
    cases:
      - {when: grade IS NULL AND NOT _has_evidence, then: null}
      - {when: grade IS NULL, then: {text: C}, because: an ungraded asset counts as middling or worse}
      - {when: _remedied_on IS NOT NULL, then: "least(grade, 'C')", because: a remedy is not trusted until it is inspected}
      - else: grade
  counted_grade:
    description: The grade whose rate it has
    export: false
    cases:
      - {when: _moving OR _failed, then: "greatest(wear_grade, 'D')", because: what has moved is in a poor state}
      - else: wear_grade
  _seen_rate:
    table:
      key: counted_grade
      values: {A: grade_a_rate, B: grade_b_rate, C: grade_c_rate, D: grade_d_rate, E: grade_e_rate}
  _predicted_rate:
    cases:
      - when: grade IS NULL
        then: >-
          ehc_p_a * grade_a_rate + ehc_p_b * grade_b_rate + ehc_p_c * grade_c_rate + ehc_p_d * grade_d_rate
          + ehc_p_e * grade_e_rate
  grade_rate:
    description: Rate for its grade, on 100 m
    export: false
    value: greatest(_seen_rate, coalesce(_predicted_rate, 0), probability_floor)

  # A grade stands for a year. After that it ages, and never for the better.

  _grade_age: (as_of - coalesce(_remedied_on, found_on(grade))) / 365.25
  wear_years:
    description: Years of wear since it was graded
    export: false
    cases: [{when: "coalesce(_grade_age >= 1, false)", then: _grade_age}, {else: 0}]
  stay_a: {value: "coalesce(deterioration_years_in_a, years_in_a)", export: false}
  stay_b: {value: "coalesce(deterioration_years_in_b, years_in_b)", export: false}
  stay_c: {value: "coalesce(deterioration_years_in_c, years_in_c)", export: false}
  stay_d: {value: "coalesce(deterioration_years_in_d, years_in_d)", export: false}
  _aged_rate: >-
    greatest(grade_rate, after_wear(wear_grade, wear_years, stay_a, stay_b, stay_c, stay_d,
    grade_a_rate, grade_b_rate, grade_c_rate, grade_d_rate, grade_e_rate))
  ageing_factor:
    description: Likely wear since then
    export: false
    value: coalesce(_aged_rate / nullif(grade_rate, 0), 1)

  # What else was seen.

  _weather_factor: {value: 1, description: Weather} # a scenario replaces this
  _drainage_factor:
    description: Drainage
    cases:
      - {when: NOT _badly_drained, then: 1, because: no bad drainage is recorded}
      - {when: drainage = 'poor', then: poor_drainage_factor, because: poor drainage}
      - {else: failed_drainage_factor, because: failed drainage}
  _movement_factor:
    description: Movement
    cases:
      - {when: _moving, then: movement_factor, because: it is moving}
      - {when: _failed, then: movement_factor, because: its failure is not yet repaired}
      - {else: 1, because: no movement is recorded}
  _history_factor:
    description: Past failure
    cases:
      - {when: _has_failed, then: past_failure_factor, because: it has failed before}
      - {else: 1, because: no past failure is recorded}
  condition_factor:
    description: Drainage, movement and past failure together
    value: _drainage_factor * _movement_factor * _history_factor

  failure_rate:
    description: Failures a year on 100 m
    value: grade_rate * ageing_factor * _weather_factor * condition_factor * mechanics_factor

examples:
  - name: drainage and past failure raise any type of asset
    given: {asset_type: rock_cutting, grade: B, drainage: poor, failed_before: yes}
    expect: {failure_rate: 0.0024}
  - name: a moving asset counts as grade D or worse
    given: {grade: A, moving: yes}
    expect: {counted_grade: D, failure_rate: 0.03}
  - name: an ungraded asset counts as grade C, whatever its strengths
    given: {asset_type: embankment, cohesion: 50, friction_angle: 35, ru: 0, model_conditional_probability: 0}
    expect: {failure_rate: 0.002, action: Inspect and grade; maintain}
  - name: a worse prediction counts
    given: {ehc_class: D, ehc_p_a: 0, ehc_p_b: 0, ehc_p_c: 0.5, ehc_p_d: 0.5, ehc_p_e: 0}
    expect: {failure_rate: 0.004, reason: Predicted grade D}
  - name: after its mean stay, a grade D has become E in 63% of cases
    given: {grade: D, inspected_on: 2000-01-01, as_of: 2020-01-01}
    expect: {failure_rate: 0.01484969}
  - name: with nothing to go on, the asset is unassessed
    given: {asset_type: rock_cutting}
    expect: {status: unassessed, reason: Needs a grade, action: Inspect and grade}
