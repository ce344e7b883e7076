name: default/actions
description: >-
  An action is the work that the firm evidence warrants, and a check where there is doubt. Doubt adds a check and
  removes no work. It is urgent at P1, and only there.

parameters:
  renew_probability: {value: 0.05, placeholder: true, range: [0.035, 0.1], limits: [0, 1], description: "The rate on 100 m, once drained, from which the work is to renew"}
  refurbish_probability: {value: 0.005, placeholder: true, range: [0.003, 0.01], limits: [0, 1], description: "The same, to refurbish"}
  doubtful_weakness: {value: 0.6, placeholder: true, range: [0.5, 0.75], limits: [0, 1], description: "The weakness from which an asset of some priority is visited: a factor of safety of about 0.9"}
  serious_weakness: {value: 0.88, placeholder: true, range: [0.8, 0.92], limits: [0, 1], description: "The weakness from which a P1 is investigated: about 0.5"}
  alarming_weakness: {value: 0.95, placeholder: true, range: [0.92, 0.97], limits: [0, 1], description: "The weakness from which any asset is investigated: about 0.3"}
  concern_limit: {value: 0.5, placeholder: true, range: [0.4, 0.8], limits: [0, 1], description: The concern from which a second opinion counts}
  misgraded_probability: {value: 0.5, placeholder: true, range: [0.3, 0.8], limits: [0, 1], description: How sure the grade model must be to call for a re-inspection}
  inspection_years_sound: {value: 10, placeholder: true, range: [5, 10], limits: [0.05, 100], description: Years between inspections at grade A}
  inspection_years_fair: {value: 5, placeholder: true, range: [3, 5], limits: [0.05, 100], description: "The same, at grade B"}
  inspection_years_worn: {value: 3, placeholder: true, range: [2, 3], limits: [0.05, 100], description: "The same, at grade C or with no grade"}
  inspection_years_poor: {value: 1, placeholder: true, range: [0.5, 2], limits: [0.05, 100], description: "The same, at grade D or E, or if moving"}

rules:
  # Inspections. A visit that gave no grade does not count as one.

  inspection_interval:
    description: Years between inspections
    export: false
    table:
      key: coalesce(counted_grade, 'C')
      values: {A: inspection_years_sound, B: inspection_years_fair, C: inspection_years_worn}
      else: inspection_years_poor
  _routine_due: found_on(grade) + to_months(12 * inspection_interval)
  inspection_due:
    description: When the next inspection is due
    cases:
      - {when: _failed, then: "least(_failed_on, coalesce(_routine_due, _failed_on))", because: it has failed}
      - {when: _remedied_on IS NOT NULL, then: _remedied_on + to_months(12 * inspection_years_poor), because: a remedy is to be inspected}
      - else: _routine_due
  overdue:
    description: An inspection is due, or none is on record
    value: coalesce(inspection_due < as_of, NOT _excavation)

  # The work: 0 none, 1 maintain, 2 drain, 3 refurbish, 4 renew. Worse news never lowers it.

  _drained_rate:
    description: The firm rate that new drains would leave
    value: >-
      round(_firm_rate * coalesce((_seen_rate * _weather_factor + _measured_rate)
      / nullif(_seen_rate * _weather_factor * _drainage_factor + _measured_rate, 0), 1), 12)
  _worth_care: least(_band, _own_band) <= 3 OR _firm_rate >= refurbish_probability
  _work_level:
    description: The work that is warranted
    cases:
      - {when: risk IS NULL, then: null}
      - {when: work_completed, then: 0, because: a remedy has been completed}
      - {when: "coalesce(counted_grade = 'E', false)", then: 4, because: it is in the worst grade}
      - {when: _drained_rate >= renew_probability AND (mandatory OR _firm_risk >= p2_risk), then: 4, because: it is too likely to fail for a lesser repair}
      - {when: _moving OR _failed, then: 3, because: it has moved}
      - {when: _drained_rate >= refurbish_probability AND (mandatory OR _firm_risk >= p3_risk), then: 3, because: "upkeep and drains would leave it too likely to fail"}
      - {when: _drained_rate >= grade_c_rate AND (mandatory OR _firm_risk >= p1_risk), then: 3, because: the loss is too large for upkeep alone}
      - {when: _worth_care AND _badly_drained, then: 2, because: its drainage is the fault to mend}
      - {when: _worth_care, then: 1, because: "its risk is worth upkeep, and nothing firm calls for more"}
      - {else: 0, because: its risk is low}

  # The check. An investigation is called for only where its answer could change the work.

  _worse_probability: # two grades worse than recorded, or one if the grade is stale
    cases:
      - {when: "grade = 'A' AND overdue", then: 1 - ehc_p_a}
      - {when: "grade = 'A' OR (grade = 'B' AND overdue)", then: ehc_p_c + ehc_p_d + ehc_p_e}
      - {when: "grade = 'B' OR (grade = 'C' AND overdue)", then: ehc_p_d + ehc_p_e}
      - {when: "grade = 'C' OR (grade = 'D' AND overdue)", then: ehc_p_e}
  _misgraded: coalesce(_worse_probability >= misgraded_probability, false)
  _stands_against_the_odds: coalesce(model_measured_fos < 1, false) AND _measurements_stand AND _weakness_left > 0 AND NOT (_moving OR _failed)
  _concerned: coalesce(model_concern >= concern_limit, false) AND NOT _strength_assumed
  _worth_investigating: >-
    coalesce(_lift > 0 AND (_weakness >= alarming_weakness OR (_own_band = 1 AND _weakness >= serious_weakness)), false)
  _worth_a_visit: >-
    coalesce(_lift > 0 AND _weakness >= doubtful_weakness
    AND (_own_band <= 2 OR (_own_band = 3 AND (_weakness >= serious_weakness OR NOT _strength_assumed))), false)
  _forgotten: wear_years > inspection_years_sound # no grade is good for longer than the best
  _check:
    description: The check that is called for
    cases:
      - {when: risk IS NULL AND advice IS NOT NULL, then: null}
      - {when: risk IS NULL, then: {text: Inspect and grade}, because: nothing can assess it}
      - {when: _failed, then: {text: Inspect the failure}, because: it has not been graded since it failed}
      - {when: _remedied_on IS NOT NULL, then: {text: Re-inspect after work}, because: it has not been graded since}
      - {when: grade IS NULL, then: {text: Inspect and grade}, because: it has no recorded grade}
      - {when: grade < 'E' AND _stands_against_the_odds, then: {text: Check inputs}, because: "it stands, yet its measurements say that it should not"}
      - {when: _work_level < 3 AND _worth_investigating, then: {text: Investigate}, because: measuring what was assumed could call for works}
      - {when: _work_level < 3 AND _concerned AND _own_band <= 2, then: {text: Investigate}, because: it is like slopes that have failed}
      - {when: _work_level < 3 AND _worth_a_visit, then: {text: Inspect for distress}, because: it is weaker on paper than its grade suggests}
      - {when: _misgraded, then: {text: Re-inspect}, because: its inspection record looks worse than its grade}
      - {when: _forgotten OR (overdue AND ageing_factor >= 2), then: {text: Re-inspect}, because: its grade is too old to rely on}
  _investigation: coalesce(_check IN ('Investigate', 'Check inputs'), false)

  # The two together. The check comes first where it matters more than the work, or nobody has seen the asset as it now is.

  _work_words:
    table:
      key: _work_level
      values: {1: {text: Maintain}, 2: {text: Repair drainage}, 3: {text: Refurbish}, 4: {text: Renew}}
  _check_leads: >-
    _check IS NOT NULL AND (coalesce(_work_level, 0) <= 1 OR _failed OR _forgotten
    OR (counted_grade < 'D' AND (grade IS NULL OR _stands_against_the_odds)))
  action:
    description: What to do
    separator: ""
    all:
      - {when: risk IS NULL, then: "replace(advice, 'Use ' || _screen_choice, 'Use ' || _screen_spelt_out)"}
      - {when: _check_leads, then: _check}
      - {when: NOT _check_leads AND risk IS NOT NULL, then: "coalesce(_work_words, 'Monitor')"}
      - {when: _listed_band = 1, then: {text: " urgently"}}
      - {when: _check_leads, then: "'; ' || lower(_work_words)"}
      - {when: _work_level = 4, then: "' with ' || coalesce(replace(renewal_technique, _screen_choice, _screen_spelt_out), renewal_technique)"}
      - {when: NOT _check_leads, then: "'; ' || lower(_check)"}
  action_reason:
    description: Why that is the action
    export: false
    all:
      - {when: _work_words IS NOT NULL OR _check IS NULL OR work_completed, then: because(_work_level)}
      - then: because(_check)

examples:
  - name: movement calls for works, even with no grade
    given: {moving: yes, consequence: 100}
    expect: {mandatory: true, action: Refurbish urgently; inspect and grade}
  - name: drainage is mended where it is the fault
    given: {grade: C, drainage: failed, criticality: 3}
    expect: {action: Repair drainage}
  - name: assumed soil funds no works, and an alarming answer is investigated
    given: {asset_type: soil_cutting, grade: C, criticality: 3, model_conditional_probability: 1, model_fos: 0.2}
    expect: {action: Investigate; maintain, refurbish.when: false}
  - name: doubt removes no work
    given: {asset_type: soil_cutting, grade: D, criticality: 3, model_conditional_probability: 1, model_fos: 0.2}
    expect: {refurbish.when: true, fundable: true}
  - name: a standing asset that should have failed has its inputs checked
    given: {grade: B, model_measured_probability: 0.9, model_measured_fos: 0.8}
    expect: {action: Check inputs urgently; renew}
  - name: inspections fall due by grade
    given: {grade: C, inspected_on: 2020-02-29, as_of: 2023-03-01}
    expect: {inspection_due: 2023-02-28, overdue: true}
  - name: a failure is inspected before it is rebuilt
    given: {grade: B, failed_on: 1995-02-01, as_of: 2024-01-01}
    expect: {action: Inspect the failure urgently; renew, mandatory: true}
  - name: an asset that was never inspected is due
    given: {grade: B}
    expect: {overdue: true}
  - name: a recorded grade stands, but a much worse prediction calls for a re-inspection
    given: {grade: A, ehc_class: D, ehc_p_a: 0.1, ehc_p_b: 0.2, ehc_p_c: 0.3, ehc_p_d: 0.4, ehc_p_e: 0}
    expect: {failure_rate: 0.0002, action: Re-inspect}
  - name: a renewal names a technique where the site resembles past projects
    given: {asset_type: gravity_wall, grade: E, excavation_depth: 12, technique_choice: SW, technique_confidence: 0.7}
    expect: {action: "Renew urgently with SW, a slurry wall"}
