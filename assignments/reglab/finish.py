"""The student's last step."""


def hand_in() -> None:
    """Check the saved notebook, and make the file to hand in."""
