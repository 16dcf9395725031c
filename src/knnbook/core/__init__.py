"""What the replications share: intervals and metrics."""
