"""What all estimators share: input, run-time settings, validation and stored formats."""
