"""The Train page: teach a model new sounds, and look after the models."""
