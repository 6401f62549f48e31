"""The long studies' stage scripts, each run as `python -m studies.<study>.<name>`."""

# It puts this checkout's src/ first on the path.
import stages  # noqa: F401
