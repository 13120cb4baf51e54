import json

import pytest

from tests.trace import datasets, samples


class DatasetSuite:
    """A trace-dataset suite in cases/s, over the project's folder `data`."""

    def __init__(self, project):
        self.project = project
        self.root = project.path / "data"
        self.prompts = samples.write_bundles(project.path / "prompts")

    def build(self, instances):
        datasets.write(self.root, instances)
        return [instance.key for instance in instances]

    def run(self, *args, settings=""):
        lines = ['kind = "trace-dataset"', f"root = {json.dumps(str(self.root))}"]
        lines += [f"prompts = {json.dumps(str(self.prompts))}"] if self.prompts else []
        self.project.write("cases/s/traceeval.toml", "\n".join([*lines, settings, ""]))
        return self.project.run(*args)


@pytest.fixture
def suite(project):
    return DatasetSuite(project)


@pytest.fixture(params=["built", "real"])
def sound(request, suite):
    """A terrain and a harbor instance with no fault. The built ones have the answers of the real ones."""
    if request.param == "built":
        return samples.terrain(), samples.harbor()
    data = request.getfixturevalue("shared") / "data/trace"
    suite.prompts = data / "prompts"
    real = datasets.load(data / "two-tasks")
    return real[0], real[21]
