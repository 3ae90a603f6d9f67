"""Run a student's program in a sandbox and judge it from outside."""

from pathlib import Path

ENGINE = Path(__file__).resolve().parent
