"""The inspector, which shows and edits the selected sound."""
