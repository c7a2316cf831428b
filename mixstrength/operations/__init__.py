"""What a model can be asked to do, one job to a module."""
