"""Ortíz Flores (2022): class ratios, and detection across news and Reddit."""
