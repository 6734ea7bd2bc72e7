"""Compares the versions in requirements and pins."""

import re


def release(line: str) -> tuple[int, ...]:
    """The numbers of the version in a line such as a==4.9.0rc1, without final zeros: (4, 9)."""
    found = re.match(r"[\w.-]*[=>]=[vV]?(?:\d+!)?(\d+(?:\.\d+)*)", line)
    numbers = [int(part) for part in found[1].split(".")] if found else []
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return tuple(numbers)
