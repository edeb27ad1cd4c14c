"""Many runs: sweeps, their statistics and reports, and the papers' experiments."""
