"""What scripts/bench, scripts/check-samples and scripts/check-traps share."""
