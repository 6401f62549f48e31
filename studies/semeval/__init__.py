"""Suri (2022), "PiCkLe at SemEval-2022 Task 4": do class weights and the keyword help?

The paper trains four encoders on two subtasks, `pcl` and `categories`. Each is trained with four
class weightings, and once more without the keyword. This study repeats those forty cells, and
compares them in pairs with a bootstrap. docs/semeval-study.md has the answers.
"""
