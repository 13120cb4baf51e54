"""Scoring a model's predictions by the rules of Trace's own scorer."""

from .annotations import score_annotation

__all__ = ["score_annotation"]
