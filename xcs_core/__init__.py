"""Learning: the XCS engine, runs, analysis and studies."""
