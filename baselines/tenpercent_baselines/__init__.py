"""The reference recommenders. Start at `recommender.Recommender`, or at `run.run_baseline` for files."""
