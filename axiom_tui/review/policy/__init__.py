"""Whether a plan may be approved: checks, waivers and the freeze."""
