"""Asking a trainer to save and end."""

import time

from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked

POLL_SECONDS = 0.1


def request_stop(run: RunFolder) -> bool:
    """False if nothing trains the run: a request left lying would stop its next trainer."""
    if not is_locked(run):
        return False
    run.stop_request.touch()
    return True


def stop_run(run: RunFolder) -> bool:
    """Like `request_stop`, and waits until the trainer has let go."""
    if not request_stop(run):
        return False
    while request_stop(run):  # asked again, because a trainer that is just starting clears old requests
        time.sleep(POLL_SECONDS)
    run.stop_request.unlink(missing_ok=True)
    return True
