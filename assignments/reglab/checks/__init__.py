"""What probes and judges are written with.

A probe calls the student's code and returns plain data. A judge decides, from that data alone.
"""

from reglab.checks.pictures import curve_picture, values_picture
from reglab.checks.probing import Student, array, module, number, probe, tensor
from reglab.checks.session import Session
from reglab.checks.verdicts import Failure, Mistake, Raised, close, expect

__all__ = [
    "Failure",
    "Mistake",
    "Raised",
    "Session",
    "Student",
    "array",
    "close",
    "curve_picture",
    "expect",
    "module",
    "number",
    "probe",
    "tensor",
    "values_picture",
]
