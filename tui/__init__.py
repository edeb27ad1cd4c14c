"""All that a person touches: the workbench and the commands."""

import os

# Textual reads this on import. At its usual 60 frames a second, a key's effect can wait 17 ms to be painted.
os.environ.setdefault("TEXTUAL_FPS", "200")
# NumPy and SciPy each start threads, which would spin for a tenth of a second whenever they had no work.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
