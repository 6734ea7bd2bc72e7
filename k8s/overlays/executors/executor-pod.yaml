# Spark starts each executor's pod from this, and adds the image, resources and variables.
apiVersion: v1
kind: Pod
metadata:
  labels:
    app.kubernetes.io/name: hearth
    app.kubernetes.io/component: executor
spec:
  automountServiceAccountToken: false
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
    - name: executor
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      volumeMounts:
        - name: home
          mountPath: /home/hearth
        - name: tmp
          mountPath: /tmp
        - name: python
          mountPath: /var/cache/hearth
        - name: warehouse
          mountPath: /var/lib/warehouse
        # A write to a table on the server's own volume must fail, and not vanish with this pod.
        - name: nothing
          mountPath: /var/lib/hearth/warehouse
          readOnly: true
  volumes:
    - name: nothing
      emptyDir: {}
    - name: warehouse
      persistentVolumeClaim:
        claimName: hearth-warehouse
    - name: home
      emptyDir: {}
    - name: tmp
      emptyDir: {}
    # Sessions' Python environments. A new pod installs them again, so it must reach the indexes.
    - name: python
      emptyDir: {}
