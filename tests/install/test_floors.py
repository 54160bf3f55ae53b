import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tests.support.servers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIREMENTS = [
    Requirement(line)
    for lines in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for line in lines
]


def test_every_dependency_has_a_floor():
    assert [each.name for each in REQUIREMENTS if ">=" not in str(each.specifier)] == []


def test_the_image_pins_every_dependency_at_a_version_that_is_allowed():
    lines = (ROOT / "requirements" / "production.txt").read_text().splitlines()
    pins = dict(line.split()[0].split("==") for line in lines)
    assert [
        each.name for each in REQUIREMENTS if pins[canonicalize_name(each.name)] not in each.specifier
    ] == []
