# Makes an `images:` entry, here or in an overlay above, change the executors' image too.
images:
  - kind: Deployment
    path: spec/template/metadata/annotations/executor-image
