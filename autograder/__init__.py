"""Release, grade and verify autograded PyTorch homeworks."""

__version__ = "1.0.0"
