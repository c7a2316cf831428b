from tests.library.conftest import ggbfs, model, rha  # noqa: F401
