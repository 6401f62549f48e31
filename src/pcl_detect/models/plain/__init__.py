"""Reading a Hugging Face folder for prediction, without waiting seconds to import transformers.

Each reader gives None for a folder that it is not sure of, which is then left to transformers.
"""
