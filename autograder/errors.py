"""The two kinds of error that the command line prints without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


class EngineFault(Exception):
    """The grader or its machine failed. This must never turn into a student's zero."""
