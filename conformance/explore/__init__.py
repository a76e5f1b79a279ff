"""`conformance explore`: the search for defects that have no test.

`scripts` draws scripts from the table of operations or reads them from replay files, and a `ScriptRunner` plays many at
once. What a play breaks is an `Observation`. The `Search` shrinks and replays it, and keeps one `Finding` for each
cause. With `--races`, the scripts are fixed lives. `races` first traces each without a fault, and derives from that
trace the faults to play. `queues` has the search of trees of queues, and `comparing` adds a second build to either
search. A `Session` ties these to the options, and `output` writes the files.
"""
