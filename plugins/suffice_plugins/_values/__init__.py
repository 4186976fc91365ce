"""What the models and the estimator for numbers share."""
