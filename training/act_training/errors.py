from act_core.errors import CaptionerError


class TrainingError(CaptionerError):
    """A recipe, data set or run that cannot be used."""
