"""The experiments of Barry's two papers, and those that the papers ask for.

"Chains" is *The Stability of Long Action Chains in XCS*. "Hierarchy" is *A Hierarchical XCS for Long
Path Environments*.
"""

from xcs_core.studies.papers import checks, domination, further, generalisation, hierarchy, specific

PAPERS = [
    *specific.STUDIES,
    *generalisation.STUDIES,
    *domination.STUDIES,
    generalisation.GREF,
    *hierarchy.STUDIES,
]
STUDIES = {study.name: study for study in (*PAPERS, *checks.STUDIES, *further.STUDIES)}
