"""Errors that a user can fix. Each message says what is wrong, where, and what to change."""


class ScorecardError(ValueError):
    """Base of every error that a user can fix."""

    exit_code = 2


class ConfigError(ScorecardError):
    """A wrong command, setting or model file."""


class DataError(ScorecardError):
    """The data can't be used."""

    exit_code = 3


class NothingUsableError(DataError):
    """No feature is fit for a card."""


class OutputError(ScorecardError):
    """An output can't be written."""


class StaleLatestError(OutputError):
    """A run was written, but `latest` could not be moved to it."""

    exit_code = 4


class EngineError(ScorecardError):
    """The cluster can't be reached or can't finish the work."""


class FewerFieldsError(DataError):
    """A file with no header doesn't have the columns that were named for it."""


class ScorecardWarning(UserWarning):
    """A finding that needs a person, from a call that returns no list of findings."""
