"""The one way to run a scenario: get a stack, lease it, play the scenario, and collect the evidence.

It knows nothing of pytest. The plugin, the explorer and a stack's first job all go through `ScenarioRun`, and leave
every decision about a subject to `judging`.
"""
