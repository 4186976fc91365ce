"""The Gaussian process of Freytag et al. (2014), its compiled loops, and the utilities that need it."""
