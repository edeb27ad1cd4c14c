"""The standard worlds, each built by a function of its options."""
