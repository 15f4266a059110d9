"""Scores the product's judgements, and fits the weights behind them. docs/how-to/fit-the-weights.md explains how."""
