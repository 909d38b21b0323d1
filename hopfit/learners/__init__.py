"""Ways to evolve an output's state. Each has the two verbs of `learner.Learner`."""
