"""`tf.errors`: what a failing op raises, one class per status code."""

from typing import Any

OK, CANCELLED, UNKNOWN, INVALID_ARGUMENT, DEADLINE_EXCEEDED, NOT_FOUND, ALREADY_EXISTS = range(7)
PERMISSION_DENIED, RESOURCE_EXHAUSTED, FAILED_PRECONDITION, ABORTED, OUT_OF_RANGE = range(7, 12)
UNIMPLEMENTED, INTERNAL, UNAVAILABLE, DATA_LOSS, UNAUTHENTICATED = range(12, 17)


class OpError(Exception):
    """An error met while running an op. Printing it shows the line that built the node."""

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int) -> None:
        super().__init__(message)
        self._node_def, self.op, self.message, self.error_code = node_def, op, message, error_code

    @property
    def node_def(self) -> Any:
        """The failing node as a NodeDef, if there is one."""
        return self._node_def if self._node_def is not None or self.op is None else self.op.node_def

    def __str__(self) -> str:
        return self.message if self.op is None else f"{self.message}\n  {self.op.format_source_location()}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (None, None, self.message, self.error_code)


class _CodedError(OpError):
    code = UNKNOWN

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int | None = None) -> None:
        super().__init__(node_def, op, message, self.code if error_code is None else error_code)


class CancelledError(_CodedError):
    """The step was cancelled, as when its queue or session closed."""

    code = CANCELLED


class UnknownError(_CodedError):
    """An error of no other class."""

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int = UNKNOWN) -> None:
        super().__init__(node_def, op, message, error_code)


class InvalidArgumentError(_CodedError):
    """An op got a value or shape that it cannot take."""

    code = INVALID_ARGUMENT


class DeadlineExceededError(_CodedError):
    """The run's timeout passed."""

    code = DEADLINE_EXCEEDED


class NotFoundError(_CodedError):
    """A file, key or op does not exist."""

    code = NOT_FOUND


class AlreadyExistsError(_CodedError):
    """What was to be created is there already."""

    code = ALREADY_EXISTS


class PermissionDeniedError(_CodedError):
    """The process may not do this."""

    code = PERMISSION_DENIED


class ResourceExhaustedError(_CodedError):
    """Memory or disk ran out."""

    code = RESOURCE_EXHAUSTED


class FailedPreconditionError(_CodedError):
    """State is not ready, most often an uninitialised variable."""

    code = FAILED_PRECONDITION


class AbortedError(_CodedError):
    """A concurrent action ended the step."""

    code = ABORTED


class OutOfRangeError(_CodedError):
    """The input is used up."""

    code = OUT_OF_RANGE


class UnimplementedError(_CodedError):
    """The op or one of its settings is not supported."""

    code = UNIMPLEMENTED


class InternalError(_CodedError):
    """An invariant of the runtime broke."""

    code = INTERNAL


class UnavailableError(_CodedError):
    """Another process cannot be reached."""

    code = UNAVAILABLE


class DataLossError(_CodedError):
    """A file is damaged or cut short."""

    code = DATA_LOSS


class UnauthenticatedError(_CodedError):
    """Credentials are missing."""

    code = UNAUTHENTICATED


_BY_CODE = {cls.code: cls for cls in _CodedError.__subclasses__()}


def exception_type_from_error_code(error_code: int) -> type[OpError]:
    """Return the class that stands for a status code."""
    return _BY_CODE[error_code]


def error_code_from_exception_type(cls: Any) -> int:
    """Return the status code of an error class."""
    return getattr(cls, "code", UNKNOWN)
