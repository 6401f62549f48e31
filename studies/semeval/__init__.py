"""Suri (2022), "PiCkLe at SemEval-2022 Task 4": class weights and the keyword."""
