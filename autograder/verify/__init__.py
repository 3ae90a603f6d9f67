"""Prove that a course's checks are fair."""
