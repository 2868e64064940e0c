"""What the benchmarks share, beside the tests' harness."""
