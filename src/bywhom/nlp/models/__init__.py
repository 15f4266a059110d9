"""Local encoders on onnxruntime. Importing this package loads nothing heavy."""

from bywhom.nlp.models.catalog import JOBS
from bywhom.nlp.models.loader import Models

__all__ = ["JOBS", "Models"]
