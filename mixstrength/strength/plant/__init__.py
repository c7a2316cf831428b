"""A plant is a Gaussian process about the curve, in ln strength, conditioned on its own tests.

`kernel` says how plants differ, `observations` gathers the tests, `posterior` is the algebra, `strays` and
`conditioning` decide what to believe, `shifts` finds steps in time, `process` predicts, and `planning`
chooses what to test.
"""
