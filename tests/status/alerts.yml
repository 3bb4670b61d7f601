# For `promtool test rules`. ALERTS lists every alert that fires, so each case shows that no other does.
rule_files: [../../etc/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - name: cycles stop after an hour
    interval: 1m
    input_series:
      - {series: elbowroom_last_cycle_timestamp_seconds, values: 0+60x60 3600+0x60}
      - {series: elbowroom_last_cycle_lease_seconds, values: 900+0x120}
    promql_expr_test:
      - {expr: &firing 'sum by (alertname) (ALERTS{alertstate="firing"})', eval_time: 75m, exp_samples: []}
      - {expr: *firing, eval_time: 76m, exp_samples: [{labels: '{alertname="ElbowroomCyclesStopped"}', value: 1}]}

  - name: the file is not collected
    interval: 1m
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="ElbowroomMetricsMissing"}', value: 1}]}

  - name: one fault after another, of which a short one of the cycle or a schedd is let pass
    interval: 1m
    input_series:
      - {series: elbowroom_last_cycle_timestamp_seconds, values: 0+60x1700}
      - {series: elbowroom_last_cycle_lease_seconds, values: 900+0x1700}
      - {series: elbowroom_last_cycle_failed, values: 0 1 1 0+0x6 1+0x9 0}
      - {series: elbowroom_last_cycle_failed_actions, values: 0+0x29 1 0+0x30}
      - {series: elbowroom_last_cycle_failed_clearings, values: 0+0x49 1 1 0}
      - {series: elbowroom_last_cycle_silent_schedds, values: 0 1 1 0+0x56 1+0x19 0}
      - {series: 'elbowroom_last_cycle_booking_in_trouble{booking="kernel"}', values: 0 1 1 0+0x96 1+0x9 0}
      - {series: elbowroom_last_cycle_bad_bookings_file, values: 0 1 1 0+0x116 1+0x9 0}
      - {series: elbowroom_last_cycle_state, values: 0 1 1 0+0x196 1+0x39 0}
      - {series: elbowroom_last_cycle_paused, values: 0+0x99 1+0x1600}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="ElbowroomCyclesFail"}', value: 1}]}
      - {expr: *firing, eval_time: 40m, exp_samples: [{labels: '{alertname="ElbowroomActionsFail"}', value: 1}]}
      - {expr: *firing, eval_time: 50m, exp_samples: [{labels: '{alertname="ElbowroomClearingsFail"}', value: 1}]}
      - {expr: *firing, eval_time: 76m, exp_samples: [{labels: '{alertname="ElbowroomScheddSilent"}', value: 1}]}
      - {expr: *firing, eval_time: 107m, exp_samples: [{labels: '{alertname="ElbowroomBookingInTrouble"}', value: 1}]}
      - {expr: *firing, eval_time: 127m, exp_samples: [{labels: '{alertname="ElbowroomBadBookingsFile"}', value: 1}]}
      - {expr: *firing, eval_time: 235m, exp_samples: [{labels: '{alertname="ElbowroomNeedsAHand"}', value: 1}]}
      - {expr: *firing, eval_time: 25h, exp_samples: []}
      - {expr: *firing, eval_time: 26h, exp_samples: [{labels: '{alertname="ElbowroomLeftPaused"}', value: 1}]}
