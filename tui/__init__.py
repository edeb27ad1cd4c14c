"""All that a person touches: the workbench and the commands."""
