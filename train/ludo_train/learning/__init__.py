"""Fitting a model to lessons: the models, the losses and the optimisers."""
