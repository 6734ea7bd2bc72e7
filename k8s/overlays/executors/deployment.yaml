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
            - --conf=spark.driver.host=$(POD_IP)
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
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
