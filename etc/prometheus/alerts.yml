# Alert rules for the metrics of `elbowroom status`. Name this file in Prometheus's rule_files.
groups:
  - name: elbowroom
    rules:
      - alert: ElbowroomCyclesStopped
        expr: time() - elbowroom_last_cycle_timestamp_seconds > elbowroom_last_cycle_lease_seconds
        labels: {severity: critical}
        annotations:
          summary: No cycle has been recorded for longer than the lease. Check cron or the timer.

      - alert: ElbowroomMetricsMissing
        expr: absent(elbowroom_last_cycle_timestamp_seconds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: There are no metrics from elbowroom. Check its metrics_file setting.

      - alert: ElbowroomCyclesFail
        expr: elbowroom_last_cycle_failed > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Cycles fail before they reach the ledger. `elbowroom status` has the message.

      # An action that fails is not always tried again in the next cycle.
      - alert: ElbowroomActionsFail
        expr: max_over_time(elbowroom_last_cycle_failed_actions[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: An HTCondor command failed. `elbowroom report --day today` has the message.

      - alert: ElbowroomClearingsFail
        expr: elbowroom_last_cycle_failed_clearings > 0
        labels: {severity: warning}
        annotations:
          summary: A clearing failed. `elbowroom status` says where and why.

      - alert: ElbowroomScheddSilent
        expr: elbowroom_last_cycle_silent_schedds > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A schedd does not answer, so no room is made for its jobs.

      - alert: ElbowroomBookingInTrouble
        expr: elbowroom_last_cycle_booking_in_trouble > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Booking {{ $labels.booking }} needs a hand, cannot be met or will be late. `elbowroom bookings` says why.

      - alert: ElbowroomBadBookingsFile
        expr: elbowroom_last_cycle_bad_bookings_file > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: bookings.ini cannot be used, so no booking begins. `elbowroom bookings` names the line.

      # For the faults that have no rule of their own, and any that is left standing.
      - alert: ElbowroomNeedsAHand
        expr: elbowroom_last_cycle_state > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Something has needed a hand for half an hour. `elbowroom status` says what.

      - alert: ElbowroomLeftPaused
        expr: elbowroom_last_cycle_paused > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: elbowroom has been paused for a day. Remove its pause_file to go on.
