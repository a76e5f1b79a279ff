"""Bug reports that upstream can act on without this harness, for known defects and for findings.

`steps` turns the requests of a recording into manifests and shell commands, and `symptoms` says how kubectl can see a
broken law. `script` puts those together with `functions.sh`. `issue_form` lays a report out as each project's issue
template asks. `shipped` reads what is stored for the known defects, and `of_defect` and `of_finding` write the files.
"""
