"""What the data say: the law, the learners, the plant, ranges, the predictor and model files."""
