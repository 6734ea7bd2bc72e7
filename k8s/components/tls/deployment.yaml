apiVersion: apps/v1
kind: Deployment
metadata:
  name: hearth
spec:
  template:
    spec:
      containers:
        - name: hearth
          env:
            - name: HEARTH_TLS_CERTIFICATE
              value: /etc/hearth/tls/tls.crt
            - name: HEARTH_TLS_KEY
              value: /etc/hearth/tls/tls.key
          startupProbe:
            httpGet:
              scheme: HTTPS
          readinessProbe:
            httpGet:
              scheme: HTTPS
          livenessProbe:
            httpGet:
              scheme: HTTPS
          volumeMounts:
            - name: tls
              mountPath: /etc/hearth/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: hearth-tls
            defaultMode: 0440
