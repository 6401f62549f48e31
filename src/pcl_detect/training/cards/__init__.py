"""The model card in each detector folder."""
