"""The Train page: teach a model new sounds, and manage the models."""
