"""Benchmarks. Each prints ratios measured within one run; docs/performance.md holds the current figures."""
