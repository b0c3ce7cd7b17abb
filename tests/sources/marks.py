import shutil
import sys

import pytest

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="symlinks need a privilege there")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
