# Example Prometheus rules. Name this file under rule_files, or put its groups into the spec of a
# PrometheusRule. Prometheus scrapes /q/metrics on the admin port, with a viewer's token.
groups:
  - name: hearth
    rules:
      # A trigger that finds no data counts as progress. So the limit only has to be longer than the
      # longest trigger interval and the longest batch.
      - alert: HearthStreamStalled
        expr: hearth_stream_progress_age_seconds > 900
        labels:
          severity: critical
        annotations:
          summary: The stream {{ $labels.name }} of {{ $labels.user }} has made no progress for 15 minutes.
          description: The console's page Streams shows its error, and Queries what it waits for.

      - alert: HearthStreamRestarting
        expr: increase(hearth_stream_restarts_total[30m]) > 5
        labels:
          severity: warning
        annotations:
          summary: The stream {{ $labels.name }} of {{ $labels.user }} keeps restarting.
          description: The console's page Queries lists each run with its error.

      # Users' own mistakes count too, so a few failures are normal.
      - alert: HearthQueriesFailing
        expr: |
          sum without (outcome) (increase(hearth_queries_total{outcome="failed"}[15m])) >= 10
          and
          sum without (outcome) (increase(hearth_queries_total{outcome="failed"}[15m]))
            > 0.2 * sum without (outcome) (increase(hearth_queries_total[15m]))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: More than a fifth of the queries are failing.
          description: GET /api/v1/queries?state=failed lists them with their errors.
