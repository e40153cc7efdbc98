"""Players of known skill and the matches they play, for the demo, the tests and the benchmarks."""
