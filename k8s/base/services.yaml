apiVersion: v1
kind: Service
metadata:
  name: hearth-connect
spec:
  selector:
    app.kubernetes.io/name: hearth
    app.kubernetes.io/component: server
  ports:
    - name: connect
      port: 15002
      targetPort: connect
      appProtocol: grpc
---
apiVersion: v1
kind: Service
metadata:
  name: hearth-admin
spec:
  # The admin API answers while the server drains.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: hearth
    app.kubernetes.io/component: server
  ports:
    - name: admin
      port: 8080
      targetPort: admin
