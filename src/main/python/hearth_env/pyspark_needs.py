"""What PySpark needs of a set of packages, and what to tell a user whose set lacks it."""

from hearth_env.versions import release

# What workers import. They are resolved with every set, so that a set cannot break them.
IMPORTED = {"numpy", "pandas", "pyarrow", "grpcio", "grpcio-status", "zstandard"}

# The oldest that PySpark runs with. Its generated code fails with an older protobuf or grpcio, and
# with it go foreachBatch, listeners and transformWithState.
OLDEST = {
    "numpy": "1.21",
    "pandas": "2.2.0",
    "pyarrow": "18.0.0",
    "protobuf": "6.33.5",
    "grpcio": "1.63.0",
}
LIMITS = [f"{name}>={version}" for name, version in OLDEST.items()]

# Later releases fail to import under NumPy 1, and do not declare that.
ARROW_FOR_NUMPY_1 = "pyarrow<26"


def arrow_is_too_new(pins: list[str]) -> bool:
    major = {pin.partition("==")[0]: release(pin)[:1] for pin in pins}
    return major.get("numpy") == (1,) and major.get("pyarrow", ()) >= (26,)


def too_old(pins: list[str]) -> str:
    """Says which pins are too old. They are what a set resolves to without the limits."""
    faults = [
        f"PySpark needs {name} {OLDEST[name]} or newer, and this set leads to {version}."
        for name, _, version in (pin.partition("==") for pin in pins)
        if name in OLDEST and release(f"=={version}") < release(f"=={OLDEST[name]}")
    ]
    if not faults:
        return f"PySpark needs {', '.join(LIMITS)}, so every set is held to those."
    return " ".join([*faults, "Raise or remove the pin, or that of the package that needs it."])
