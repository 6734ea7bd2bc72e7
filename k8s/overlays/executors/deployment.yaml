apiVersion: apps/v1
kind: Deployment
metadata:
  name: hearth
spec:
  template:
    metadata:
      annotations:
        executor-image: hearth:0.1.0
    spec:
      serviceAccountName: hearth
      automountServiceAccountToken: true
      containers:
        - name: hearth
          args:
            - --properties-file=/etc/hearth/settings/hearth.properties
            - --conf=spark.kubernetes.container.image=$(EXECUTOR_IMAGE)
            - --conf=spark.kubernetes.namespace=$(POD_NAMESPACE)
            # The server's pod owns the executors' pods, so they go when it goes.
            - --conf=spark.kubernetes.driver.pod.name=$(POD_NAME)
          env:
            - name: EXECUTOR_IMAGE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['executor-image']
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            # Spark puts brackets around an IPv6 address from here, but not from spark.driver.host.
            - name: SPARK_LOCAL_HOSTNAME
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          volumeMounts:
            - name: warehouse
              mountPath: /var/lib/warehouse
      volumes:
        - name: warehouse
          persistentVolumeClaim:
            claimName: hearth-warehouse
