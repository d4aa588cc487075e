"""Reproducible customer segmentation."""
