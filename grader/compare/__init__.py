"""Whether a model is the statement's, and if not, how it differs.

`verdicts.examine` takes a model through these steps in order:

1. `aligning` guesses which of the model's variables is each of the statement's parameters.
2. `equivalence` tests each guess on the joint density. That test alone shows two models to be the same.
3. `reading` takes a model that is not the same apart, and lists its differences.
4. `printing` writes it as maths, and `maths_lines` sets that beside the statement.
"""
