import pytest


@pytest.fixture
def write_files(tmp_path):
    """Write files, given by relative path, into the temporary directory."""

    def write_files(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write_files
