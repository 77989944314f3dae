"""Adds the parsed YAML and the readers' version to the wheel. The rest of the build is in pyproject.toml."""

import sys

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithData(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        # The built copy is imported, so the file lands there and never among the sources.
        sys.path.insert(0, self.build_lib)
        sys.dont_write_bytecode = True
        from wavescope.arch.data import write_built
        from wavescope.metrics.cache.version import source_version

        write_built(source_version())


setup(cmdclass={"build_py": BuildWithData})
