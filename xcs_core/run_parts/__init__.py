"""What `Run` inherits, a job to a file. `Learner` shares the base."""
