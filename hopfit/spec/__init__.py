"""The shape of a spec. What its parts mean together is checked by `hopfit.problem`."""
