"""The version of lexaudit, and of the packages that shape its results."""

__version__ = "0.4.0"

_RESULT_SHAPING = ("tokenizers", "transformers", "torch", "numpy", "onnxruntime")


def installed_versions() -> dict[str, str]:
    import platform
    from importlib import metadata

    versions = {"lexaudit": __version__, "python": platform.python_version()}
    for name in _RESULT_SHAPING:
        for distribution in metadata.distributions(name=name):
            versions.setdefault(name, distribution.version)
    return versions
