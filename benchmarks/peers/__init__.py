"""The parts of `training.py`: the data, each side of a comparison, and the rows of the table."""
