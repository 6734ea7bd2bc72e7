"""What earlier releases wrote and served, and the tests that it all still works."""
