"""Reading language: rules for English, the local models, and the optional language model."""
