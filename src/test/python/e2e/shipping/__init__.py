"""Tests of the release archive, the image, the manifests, and tables in other systems."""
