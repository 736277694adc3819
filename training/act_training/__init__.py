"""Data, training and scoring for the models of `act_core`."""
