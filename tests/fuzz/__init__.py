"""libFuzzer targets, and their runner."""
