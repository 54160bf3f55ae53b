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


@dataclass(frozen=True)
class Recipe:
    anchor: Anchor
    model: ModelInfo | None
    command: str
    job: Job | None


def recipes_of(competition: Competition) -> list[Recipe]:
    split = competition.prepared_split
    names = set(split.files.values_list("name", flat=True)) if split else set()
    inputs = " ".join(f"--{option} {name}" for name, option in OPTIONS.items() if name in names)
    unfinished = Job.objects.filter(scope=competition.scope, kind="anchor", state__in=UNFINISHED)
    jobs = {job.subject_id: job for job in unfinished}
    return [
        Recipe(
            anchor,
            MODELS.get(anchor.name),
            f"tenpercent baseline {anchor.name} {inputs} --out predictions.csv{_options(anchor)}",
            jobs.get(anchor.pk),
        )
        for anchor in competition.anchors.defer("sketch").order_by("pk")
    ]


def _options(anchor: Anchor) -> str:
    """A fit that the clock cut short is repeated from the settings that it ended with."""
    report = anchor.report
    options = [f"--threads {report['threads']}"] if report else []
    if report.get("compromises"):
        options += ["--no-tune", *(f"--set {name}={value}" for name, value in report["settings"].items())]
    return "".join(f" {option}" for option in options)
