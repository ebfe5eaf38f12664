"""Create, check and review hedera-harness recipes.

>>> import harness_spec
>>> result = harness_spec.check("my-app", doctor=False)  # doctest: +SKIP
"""

from __future__ import annotations

__version__ = "0.3.0"
__all__ = ["Finding", "Ignored", "Result", "Skipped", "__version__", "check"]

# The launcher imports this package before its libraries are installed, so the API is imported on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .checker.check import check
    from .checker.result import Finding, Ignored, Result, Skipped
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(".checker.check" if name == "check" else ".checker.result", __name__), name)
