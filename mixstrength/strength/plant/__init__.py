"""A plant is a Gaussian process about the curve, in ln strength, conditioned on its own tests:

    ln result = curve(mix, age) + surface(design, age) + level(day, age) + batch's error(age) + test's error

`kernel` holds the priors, and `grouping` sorts tests into designs and batches. `surface` and `timeline` are the two
shared terms, `posterior` is the algebra, and `learning` fits the scales and the heavy tails. `shifts` finds steps,
`process` predicts, and `planning` chooses what to test.
"""
