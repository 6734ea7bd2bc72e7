# Runs the script of docs/using/nightly-job.md, in the namespace of a server with components/tls.
# It needs an image of yours with Python and pyspark-client, in the server's versions, and these:
#
#   kubectl create configmap nightly-rates --from-file nightly.py --from-file ca.crt
#   kubectl create secret generic nightly-rates \
#     --from-literal "url=sc://hearth-connect:15002/;use_ssl=true;token=$TOKEN"
#
# ca.crt is the authority of the server's certificate, which must name hearth-connect.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-rates
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 3600
      template:
        metadata:
          labels:
            # The server's network policy admits only these.
            hearth-client: "true"
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: job
              image: pyspark-client:4.2.0
              workingDir: /job
              command: [python3, nightly.py]
              env:
                - name: SPARK_REMOTE
                  valueFrom:
                    secretKeyRef: {name: nightly-rates, key: url}
                - name: GRPC_DEFAULT_SSL_ROOTS_FILE_PATH
                  value: /job/ca.crt
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: job, mountPath: /job}
          volumes:
            - name: job
              configMap: {name: nightly-rates}
