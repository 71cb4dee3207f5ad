"""Where another program is. The working directory may be a stranger's repository, so it never counts."""

import os


def on_path(name: str) -> str | None:
    """Given a bare name, Windows would look in the working directory first, and so does `shutil.which`."""
    file = f"{name}.exe" if os.name == "nt" else name
    paths = (os.path.join(folder, file) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
