"""What follows from a job's labels: the result, its figures, the rows to review, and predictions for new rows."""
