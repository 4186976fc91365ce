"""Several people at one job: each one's client, the fitter that serves them all, and their invitations."""
