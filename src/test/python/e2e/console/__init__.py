"""The console, in headless Chromium, against a server that wants tokens."""
