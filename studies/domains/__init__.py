"""Ortíz Flores (2022), "In-Domain and Cross-Domain Classification of PCL"."""
