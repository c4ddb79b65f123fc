"""The one error that aget reports to its callers."""

from enum import StrEnum


class Code(StrEnum):
    USAGE = "usage_error"
    IO = "io_error"
    EXTRACTION_FAILED = "extraction_failed"
    TIMEOUT = "timeout"
    BACKEND_UNAVAILABLE = "backend_unavailable"
    REQUIRES_USER_ACTION = "requires_user_action"
    PRIVACY_POLICY_BLOCKED = "privacy_policy_blocked"
    SESSION_CONFLICT = "session_conflict"
    HTTP = "http_error"
    LIMIT_EXCEEDED = "limit_exceeded"
    UNSUPPORTED_CONTENT = "unsupported_content"
    ACTION_TIMEOUT = "action_timeout"
    SELECTOR_NOT_FOUND = "selector_not_found"
    SELECTOR_AMBIGUOUS = "selector_ambiguous"
    REQUIRES_CONFIRMATION = "requires_confirmation"
    UNSAFE_ACTION = "unsafe_action"
    NAVIGATION_BLOCKED = "navigation_blocked"
    ACTION_NOT_SUPPORTED = "action_not_supported"


class AgetError(Exception):
    """A failure with a stable code, its cause and, in `retry`, the next step."""

    def __init__(self, code: Code, message: str, retry: str | None = None) -> None:
        super().__init__(code, message, retry)
        self.code = code
        self.message = message
        self.retry = retry

    def __str__(self) -> str:
        return f"{self.message} {self.retry}" if self.retry else self.message

    @staticmethod
    def from_json(described: dict[str, str]) -> "AgetError":
        return AgetError(Code(described["code"]), described["message"], described.get("retry"))

    def to_json(self) -> dict[str, str]:
        described = {"code": self.code.value, "message": self.message}
        return described | {"retry": self.retry} if self.retry else described


class Interrupted(AgetError):
    def __init__(self) -> None:
        super().__init__(Code.EXTRACTION_FAILED, "The run was interrupted before its page arrived.")


def usage_error(message: str, retry: str | None = None) -> AgetError:
    return AgetError(Code.USAGE, message, retry)


def timed_out() -> AgetError:
    return AgetError(Code.TIMEOUT, "The page took longer than --timeout allows.", "Try a larger --timeout.")


def io_error(error: OSError) -> AgetError:
    subject = error.filename2 or error.filename or "a file"
    return AgetError(
        Code.IO,
        f"Cannot use {subject}: {error.strerror or error}.",
        "Check the path, its permissions and the free disk space.",
    )


def explain_failure(error: Exception) -> AgetError:
    """For a process's outer boundary, where callers expect an error's code and never a traceback."""
    if isinstance(error, AgetError):
        return error
    if isinstance(error, OSError):
        return io_error(error)
    message = f"aget failed unexpectedly ({type(error).__name__})."
    return AgetError(Code.EXTRACTION_FAILED, message, "Run the command with --verbose and report it.")
