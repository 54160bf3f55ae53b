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


def test_the_image_installs_every_dependency_at_a_version_that_is_allowed():
    pins = map(Requirement, (ROOT / "requirements" / "production.txt").read_text().splitlines())
    image = {"sys_platform": "linux", "python_full_version": "3.13.0"}
    installed = {
        pin.name: str(pin.specifier).removeprefix("==")
        for pin in pins
        if not pin.marker or pin.marker.evaluate(image)
    }
    for each in REQUIREMENTS:
        assert installed[canonicalize_name(each.name)] in each.specifier, each
