"""A small open competition in this process, with its jobs run on request."""

from django.core.files.base import ContentFile
from django.test import Client
from tests.support.ratings import predictions, rows_of

from tenpercent import files
from tenpercent.accounts.models import Account
from tenpercent.accounts.tokens import issue_token
from tenpercent.competitions.models import Competition
from tenpercent.datasets.importing import store_dataset
from tenpercent.datasets.splitting import make_split
from tenpercent.jobs.running import work
from tenpercent.ops.sources import read_contents
from tenpercent.workflows.creating import create_competition
from tenpercent.workflows.joining import join
from tenpercent.workflows.submitting import submit
from tenpercent_scoring.reading.options import ReadOptions
from tenpercent_scoring.split import SplitRule

SEED = 918_273_645_546_372_819


def client_of(account):
    """Signed in for the pages, and with a token for the API."""
    if account is None:
        return Client()
    client = Client(headers={"Authorization": f"Bearer {issue_token(account, 'tests')}"})
    client.force_login(account)
    return client


class World:
    def __init__(self, ratings_file):
        self.organizer = Account.objects.create(username="organizer", can_organize=True)
        contents, _ = read_contents(ratings_file, ReadOptions())
        split = make_split(store_dataset("Ratings", contents), contents, SplitRule(), SEED)
        create_competition(Competition(slug="prize", title="Prize"), split, self.organizer)
        with files.read(split.files.get(name="solution.csv").key) as solution:
            self.solution = rows_of(solution.read())

    @property
    def competition(self):
        return Competition.objects.get(slug="prize")

    def change(self, **fields):
        Competition.objects.filter(slug="prize").update(**fields)

    def member(self, name):
        account = Account.objects.create(username=name)
        join(self.competition, account)
        return account

    def off_by(self, quiz, test=None):
        """Predictions whose RMSE is `quiz` on the quiz and `test` on the test."""
        errors = {"quiz": quiz, "test": quiz if test is None else test}

        def predict(row):
            rating = float(row["rating"])
            return rating + errors[row["set"]] * (1 if rating < 3 else -1)

        return predictions(self.solution, predict)

    def upload(self, account, content):
        return submit(self.competition, account, ContentFile(content, "predictions.csv"))

    def scored(self, account, quiz, test=None):
        submission = self.upload(account, self.off_by(quiz, test))
        work("scoring")
        submission.refresh_from_db()
        return submission
