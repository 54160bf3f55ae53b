"""How each anchor was made, so that anyone can make it again from the published files."""

from dataclasses import dataclass

from tenpercent.anchors.models import Anchor
from tenpercent.competitions.models import Competition
from tenpercent.jobs.models import UNFINISHED, Job
from tenpercent_baselines.registry import MODELS, ModelInfo

OPTIONS = {
    "train.csv": "train",
    "probe.csv": "probe",
    "qualifying.csv": "predict",
    "items.csv": "items",
    "users.csv": "users",
    "implicit.csv": "implicit",
}
NOT_FIXED_BY_SETTINGS = ("bayesian", "blend")
"""The clock also decides the one's burn-in, and the other's members."""


@dataclass(frozen=True)
class Recipe:
    anchor: Anchor
    model: ModelInfo | None
    command: str
    """Empty if no command is known to give the anchor's predictions."""
    job: Job | None


def recipes_of(competition: Competition) -> list[Recipe]:
    split = competition.prepared_split
    names = set(split.files.values_list("name", flat=True)) if split else set()
    inputs = " ".join(f"--{option} {name}" for name, option in OPTIONS.items() if name in names)
    unfinished = Job.objects.filter(scope=competition.scope, kind__startswith="anchor", state__in=UNFINISHED)
    jobs = {job.subject_id: job for job in unfinished}
    return [
        Recipe(anchor, MODELS.get(anchor.name), _command(anchor, inputs), jobs.get(anchor.pk))
        for anchor in competition.anchors.defer("sketch").order_by("pk")
    ]


def _command(anchor: Anchor, inputs: str) -> str:
    report = anchor.report
    if not report:
        return ""
    command = (
        f"tenpercent baseline {anchor.name} {inputs} --out predictions.csv --threads {report['threads']}"
    )
    if not report["compromises"]:
        return command
    if "cuts" in report:
        return f"{command} --cuts {report['cuts']}"
    # A report from before cuts were recorded has only the settings that the fit ended with.
    if anchor.name in NOT_FIXED_BY_SETTINGS:
        return ""
    settings = (f"--set {name}={value}" for name, value in report["settings"].items())
    return " ".join([command, "--no-tune", *settings])
