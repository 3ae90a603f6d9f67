"""Confine a forked process: Landlock for files, seccomp for system calls, and a uid of its own."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from autograder.errors import UserError
from autograder.run.isolation import Isolation

ADVICE = "Grade on Linux 5.13 or later with libseccomp, or pass --no-sandbox if you trust the code."


def prepare(isolation: Isolation, kit: Path, work: Path) -> Callable[[], None]:
    """Do the slow part once. A fork calls the result, and can never undo it."""
    if isolation.mode == "none":
        return lambda: None
    if sys.platform != "linux":
        raise UserError(f"There is no sandbox for {sys.platform}. {ADVICE}")
    try:
        from autograder.run.sandbox import files, identity, syscalls

        call_filter = syscalls.compile_filter()
    except (RuntimeError, OSError) as error:
        raise UserError(f"The sandbox cannot start: {error}. {ADVICE}") from None
    uid = identity.claim_uid() if os.geteuid() == 0 else None
    ruleset = files.make_ruleset(isolation.protected, kit, work)
    if ruleset is None and (isolation.mode == "landlock" or uid is None):
        raise UserError(f"This kernel does not offer Landlock, which the sandbox needs. {ADVICE}")
    if uid is not None:
        os.chown(work, uid, uid)

    def enter() -> None:
        if ruleset is None:
            identity.keep_imports_reachable()
        # Only where Landlock decides what may be read can the right to pass 0700 folders stay.
        identity.drop_rights(uid, keep_reading=ruleset is not None)
        if ruleset is None:
            files.require_closed(isolation.protected)
        else:
            files.restrict(ruleset)
        syscalls.load(call_filter)

    return enter
