apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: hearth-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 50Gi
