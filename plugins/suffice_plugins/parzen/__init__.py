"""The Parzen window classifier of Kottke et al. (2022), its compiled loops, and xPAL."""
