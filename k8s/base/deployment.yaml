apiVersion: apps/v1
kind: Deployment
metadata:
  name: hearth
spec:
  # Sessions live in one JVM, and the data folder has one writer.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: hearth
      app.kubernetes.io/component: server
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hearth
        app.kubernetes.io/component: server
    spec:
      # HEARTH_SHUTDOWN_GRACE, and as long again to close the sessions and stop Spark.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      # The Service hearth-connect would otherwise set HEARTH_CONNECT_PORT to a URL.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: hearth
          image: hearth:0.1.0
          args:
            - --properties-file=/etc/hearth/settings/hearth.properties
          env:
            - name: HEARTH_AUTH_TOKENS_FILE
              value: /etc/hearth/tokens/tokens
            - name: HEARTH_SHUTDOWN_GRACE
              value: 30s
          ports:
            - name: connect
              containerPort: 15002
            - name: admin
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /q/health/started
              port: admin
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet:
              path: /q/health/ready
              port: admin
            periodSeconds: 5
            timeoutSeconds: 5
          # A server whose engine has died exits by itself, so this only catches a frozen JVM. It is
          # patient, because a restart ends running queries and streams.
          livenessProbe:
            httpGet:
              path: /q/health/live
              port: admin
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          # `kubectl describe pod` then shows why the server exited.
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests:
              cpu: "2"
              memory: 6Gi
            limits:
              memory: 6Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /var/lib/hearth
            - name: home
              mountPath: /home/hearth
            - name: tmp
              mountPath: /tmp
            - name: settings
              mountPath: /etc/hearth/settings
              readOnly: true
            - name: tokens
              mountPath: /etc/hearth/tokens
              readOnly: true
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: hearth-data
        - name: home
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: hearth
        - name: tokens
          secret:
            secretName: hearth-tokens
            defaultMode: 0440
