"""The parts of the speed benchmark: submissions, the peer, and a stopwatch."""
