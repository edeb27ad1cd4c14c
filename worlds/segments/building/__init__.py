"""Building a hierarchy from a map: a learnt one, or the world itself."""
