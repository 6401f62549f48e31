"""The long studies. Each stage is run as `python -m studies.<study> <stage>`."""

# It puts this checkout's src/ first on the path.
import stages  # noqa: F401
