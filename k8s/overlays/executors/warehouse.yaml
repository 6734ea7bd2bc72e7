# Executors write the tables' files and the server commits them, so all pods mount this volume.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: hearth-warehouse
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 100Gi
