"""Local encoders on onnxruntime. Importing this package loads nothing heavy."""

from bywhom.models.catalog import JOBS
from bywhom.models.shelf import Models

__all__ = ["JOBS", "Models"]
