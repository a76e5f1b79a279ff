"""`explore --against` and `--baseline-ref`: the same scripts on a second build.

`differences` compares what the plays of one script came to, and needs no cluster. `comparison` takes a difference that
one pair of plays has shown, and confirms and shrinks it or puts it down to chance. `queues` and `jobs` add that to the
two searches, and play each of their findings on the other build. `favour` steers them towards the changed code.
"""
