name: default/reasons
description: The words of the list. A reason leads with what drives the risk, and always names the grade.

rules:
  # What the calculations found.

  _measured_leads: _measured_rate > _lift * _aged_rate
  _earthquake_leads: >-
    coalesce(_measured_leads AND earthquake_rate * model_measured_earthquake_probability > _measured_rate / 2, false)
  _mechanism:
    cases:
      - {when: _earthquake_leads, then: "'earthquake' || coalesce(' (factor of safety ' || format('{:.2f}', model_earthquake_fos) || ')', '')"}
      - {when: _measured_leads AND model_measured_fos IS NOT NULL, then: {text: "{model_measured_mode} (factor of safety {model_measured_fos:.2f})"}}
      - {when: _measured_leads AND model_measured_mode IS NOT NULL, then: model_measured_mode}
      - {when: _ground_alone AND _weakness IS NOT NULL, then: {text: weak or wet ground}}
      - {when: _model_score IS NULL AND _wall AND _weakness IS NOT NULL, then: {text: loaded wall}}
      - {when: _model_score IS NULL AND _weakness IS NOT NULL, then: {text: "face {height:.3g} m high at {angle:.0f} degrees"}}
      - {when: model_fos IS NULL, then: model_mode}
      - {when: _strength_assumed, then: {text: "{model_mode} (factor of safety {model_fos:.2f} on assumed soil)"}}
      - {when: "coalesce(model_assumed, false)", then: {text: "{model_mode} (factor of safety {model_fos:.2f}, partly assumed)"}}
      - else: {text: "{model_mode} (factor of safety {model_fos:.2f})"}
  _mechanism_words:
    cases:
      - {when: mechanics_factor < 2, then: null}
      - else: _mechanism
  source:
    description: What drives the risk most, the grade or the mechanics
    cases:
      - {when: risk IS NULL, then: null}
      - when: coalesce(mechanics_factor > greatest(4, _movement_factor, _aged_rate / nullif(grade_a_rate, 0)), false)
        then: {text: mechanics}
      - else: {text: grade}

  # The grade.

  _grade_words:
    cases:
      - {when: grade IS NOT NULL AND _remedied_on IS NOT NULL, then: {text: "grade {ranked_grade} before its works"}}
      - {when: grade IS NOT NULL, then: {text: "grade {ranked_grade}"}}
      - {when: ehc_class IS NOT NULL, then: {text: "predicted grade {ranked_grade}"}}
      - else: {text: "no grade, taken as {grade_label(counted_grade)}"}
  grade_basis:
    description: Why it does not simply have the rate of a recorded grade
    export: false
    all:
      - {when: grade IS NULL AND ehc_class IS NOT NULL, then: {text: "no grade is recorded, and the grade model predicts {ranked_grade}"}}
      - {when: grade IS NULL AND counted_grade = 'C', then: {text: "an ungraded asset counts as {grade_label('C')} or worse"}}
      - {when: wear_grade < grade, then: {text: "it counts as {grade_label(wear_grade)} until its works are inspected"}}
      - {when: counted_grade > wear_grade, then: {text: "an asset that has moved counts as {grade_label('D')} or worse"}}
      - {when: ageing_factor > 1, then: {text: "the grade is {wear_years:.0f} years old, so it may have worn since"}}
  _grade_detail:
    cases:
      - {when: "coalesce(counted_grade <> grade, false)", then: {text: "grade {ranked_grade}, counted as {grade_label(counted_grade)}"}}
      - else: _grade_words
  _overrider: coalesce(' by ' || override_by, '') || coalesce(' (' || override_reason || ')', '')

  _movement_leads: _moving AND counted_grade > wear_grade
  _causes:
    separator: ", "
    all:
      - {when: _override_band IS NOT NULL, then: {text: "override{_overrider}"}}
      - {when: _failed, then: {text: "failed on {_failed_on}"}}
      - {when: source = 'mechanics', then: _mechanism_words}
      - {when: _movement_leads, then: {text: moving}}
      - then: _grade_words
      - {when: ageing_factor >= 1.5 AND _remedied_on IS NULL, then: {text: "found in {year(found_on(grade))}"}}
      - {when: _moving AND NOT _movement_leads, then: {text: moving}}
      - {when: _badly_drained, then: {text: "{drainage} drainage"}}
      - {when: source <> 'mechanics', then: _mechanism_words}
      - {when: _has_failed AND NOT _failed, then: {text: failed before}}
      - {when: asset.criticality >= 5, then: {text: criticality 5}}
      - {when: asset.criticality >= 4 AND asset.criticality < 5, then: {text: criticality 4}}
      - {when: length >= 300, then: {text: "{length:,.0f} m long"}}
      - {when: _wall AND _model_score IS NULL AND (_needs_soil OR asset.height IS NOT NULL), then: {text: "not checked for want of {_wall_lacks}"}}
      - {when: NOT _wall AND _model_score IS NULL AND base_width IS NOT NULL, then: {text: not checked since it is not typed as a gravity_wall}}
  _wall_lacks:
    cases: [{when: base_width IS NULL, then: {text: base_width}}, {when: height IS NULL, then: {text: height}}, {else: {text: valid inputs}}]
  reason:
    description: Why it ranks where it does
    cases:
      - {when: risk IS NOT NULL, then: capitalised(_causes)}
      - {when: advice IS NOT NULL, then: {text: No hazard to rank}}
      - {when: failure_rate IS NOT NULL, then: null}
      - {when: _slope, then: {text: "Needs a grade, or angle"}}
      - {when: _wall, then: {text: "Needs a grade, or {_wall_lacks}"}}
      - {when: model_missing IS NOT NULL, then: {text: "Needs a grade, or {model_missing}"}}
      - else: {text: Needs a grade}

  # Why it has its priority.

  _sign:
    cases: [{when: length(currency) > 1, then: {text: "{currency} "}}, {else: currency}]
  _own_risk: {text: "its risk on 100 m, {_sign}{_risk_per_100m:,.0f} a year, is"}
  priority_reason:
    description: Why it has its priority
    export: false
    cases:
      - {when: "NOT coalesce(_listed_band = _band, false)", then: null} # a later layer has replaced `priority`
      - {when: _override_band IS NOT NULL AND override_until IS NOT NULL, then: {text: "set by an override until {override_until}"}}
      - {when: _override_band IS NOT NULL, then: {text: set by an override}}
      - {when: mandatory AND _failed, then: {text: "mandatory, since it has failed and has not been repaired or graded since"}}
      - {when: mandatory AND _moving, then: {text: "mandatory, since it is moving"}}
      - {when: mandatory AND counted_grade = 'E', then: {text: "mandatory at grade {grade_label('E')}"}}
      - {when: mandatory AND criticality >= 5, then: {text: "mandatory at criticality 5, with a firm {_firm_rate:.2g} failures a year on 100 m"}}
      - {when: mandatory, then: {text: its work is mandatory}}
      - {when: _band = 1, then: {text: "{_own_risk} {_sign}{p1_risk:,.0f} or more"}}
      - {when: _band = 2, then: {text: "{_own_risk} from {_sign}{p2_risk:,.0f} to {_sign}{p1_risk:,.0f}"}}
      - {when: _band = 3, then: {text: "{_own_risk} from {_sign}{p3_risk:,.0f} to {_sign}{p2_risk:,.0f}"}}
      - else: {text: "{_own_risk} under {_sign}{p3_risk:,.0f}"}

  notes:
    description: Doubts about its record
    all:
      - {when: override_priority IS NOT NULL AND _override_asked IS NULL, then: {text: "invalid: override_priority '{override_priority}' is not P1 to P4, and is ignored"}}
      - {when: _override_asked IS NOT NULL AND _override_band IS NULL, then: {text: "the override expired on {override_until}"}}
      - {when: _override_band > 1 AND mandatory, then: {text: its work is still mandatory}}
      - {when: _stands_against_the_odds, then: {text: "check inputs: it stands, yet its factor of safety is below 1"}}
      - {when: _undrained AND _needs_soil AND asset.cohesion > cohesion, then: {text: an undrained strength says nothing of the long term}}
      - {when: _concerned, then: {text: a second opinion finds it like slopes that have failed}}
      - {when: _misgraded, then: {text: "the grade model finds it worse than grade {ranked_grade}"}}
      - {when: overdue, then: {text: "stale: inspection overdue since {inspection_due}"}}
      - {when: inspected_on > as_of, then: {text: the inspection date is in the future}}
      - {when: risk IS NOT NULL AND inspection_due IS NULL, then: {text: no inspection date}}
      - {when: risk IS NOT NULL AND drainage IS NULL, then: {text: drainage not recorded}}
      - {when: _promise_kept, then: {text: "its commitment was met on {_promise_kept_on}"}}
      - {when: asset.consequence < 0, then: {text: the register's negative consequence is ignored}}
      - {when: _has_shape AND _strength_assumed AND soil_type IS NOT NULL AND soil_class = 'unknown', then: {text: "its soil_type is not in the table of soils, so a middling soil is taken"}}

examples:
  - name: a reason leads with what drives the risk, and names the grade
    given: {asset_type: gravity_wall, grade: B, model_conditional_probability: 1, model_fos: 0.08, model_mode: overturning, base_width: 0.6}
    expect: {reason: "Overturning (factor of safety 0.08 on assumed soil), grade B"}
  - name: mechanics that add less than the grade come after it
    given: {asset_type: embankment, grade: D, model_conditional_probability: 0.5, model_fos: 1, model_mode: circular slip}
    expect: {reason: "Grade D, circular slip (factor of safety 1.00 on assumed soil)"}
  - name: a wall that cannot be checked says why
    given: {asset_type: gravity_wall, grade: B, height: 6}
    expect: {reason: "Grade B, not checked for want of base_width"}
  - name: a priority says why
    given: {grade: D, criticality: 3, height: 5, length: 400, currency: EUR}
    expect: {priority_reason: "its risk on 100 m, EUR 6,000 a year, is from EUR 2,000 to EUR 10,000"}
  - name: an unknown priority is invalid
    given: {grade: A, override_priority: none, drainage: good, inspected_on: 2024-01-01, as_of: 2024-02-01}
    expect: {priority: P4, notes: "invalid: override_priority 'none' is not P1 to P4, and is ignored"}
