"""The errors of object stores, as `OSError`s, and another try where they may pass."""

import errno
import os
import time
from collections.abc import Callable

from apache_beam.io.filesystem import BeamIOError
from apache_beam.io.filesystems import FileSystems
from apache_beam.utils.retry import with_exponential_backoff

from quantum_transforms.errors import UsageError, describe
from quantum_transforms.runner.beam_internals import connect_to_s3

_ERRNO_OF_STATUS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT}
_PASSING_STATUSES = (408, 429)
_SECONDS_OF_TRYING = 60

_schemes_reached: set[str] = set()


def remotely[Result](path: str, operation: Callable[[], Result]) -> Result:
    """Raises `OSError`. A store that has not answered yet is more likely misnamed than down."""
    scheme = FileSystems.get_scheme(path)
    check_file_system(path)
    try:
        if scheme in _schemes_reached:
            return _patiently(operation)
        if scheme == "s3":
            connect_to_s3(path)
        result = operation()
    except Exception as error:
        raise _as_os_error(_innermost(error), path) from error
    _schemes_reached.add(scheme)
    return result


def _patiently[Result](operation: Callable[[], Result]) -> Result:
    """The clock bounds it, since Beam's clients have tries of their own for some operations."""
    end = time.monotonic() + _SECONDS_OF_TRYING

    def is_worth_another(error: BaseException) -> bool:
        return time.monotonic() < end and _may_pass(_innermost(error))

    retrying = with_exponential_backoff(initial_delay_secs=0.7, retry_filter=is_worth_another)
    return retrying(operation)()


def check_file_system(path: str) -> None:
    try:
        FileSystems.get_filesystem(path)
    except ValueError:
        raise UsageError(
            f"{path!r} is on a file system that Beam does not have here. Install the extra `gcp` "
            "for gs:// or `aws` for s3://, or use a local path."
        ) from None


def _innermost(error: BaseException) -> BaseException:
    """Beam gathers the errors of a batch in one. Some are only statuses."""
    details = error.exception_details if isinstance(error, BeamIOError) else None
    inner = next(iter((details or {}).values()), None)
    return _innermost(inner) if isinstance(inner, BaseException) else error


def _status(error: BaseException) -> int | None:
    """That of HTTP. Google's errors and Beam's for S3 both have it as `code`."""
    details = getattr(error, "exception_details", None) or {}
    status = getattr(error, "code", next(iter(details.values()), None))
    return status if isinstance(status, int) else None


def _may_pass(error: BaseException) -> bool:
    if (status := _status(error)) is not None:
        return status >= 500 or status in _PASSING_STATUSES
    return not isinstance(error, FileNotFoundError | PermissionError | ValueError)


def _as_os_error(error: BaseException, path: str) -> OSError:
    number = _ERRNO_OF_STATUS.get(_status(error) or 0, getattr(error, "errno", None))
    if number == errno.ENOENT:
        return OSError(number, os.strerror(number), path)
    return OSError(number, describe(error), path) if number else OSError(describe(error))
