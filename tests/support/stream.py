"""Teams that keep uploading while something goes wrong, and the audit of what became of their files."""

import itertools
import json
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
from tests.support.ratings import expected_rmse, predictions
from tests.support.servers import eventually

AUDIT = """
import json
from tenpercent.competitions.locking import locked
from tenpercent.standings.storing import refresh_standing
def standings():
    steps = Step.objects.order_by("submission").values_list("team", "submission", "quiz_rmse", "at", "until")
    return list(Standing.objects.order_by("team").values()), list(steps)
unfinished = Job.objects.filter(state__in=["queued", "running"]).count()
with locked(Competition.objects.get().pk) as competition:
    before = standings()
    for team in competition.teams.all():
        refresh_standing(competition, team)
    after = standings()
print(json.dumps({
    "is_as_recomputed": before == after,
    "submissions": list(Submission.objects.values_list("pk", "status", "quiz_rmse")),
    "jobs": list(Job.objects.filter(kind="score").values_list("subject_id", "state")),
    "unfinished": unfinished,
}))
"""


class Stream:
    def __init__(self, site, tokens, solution):
        self.site, self.tokens, self.solution = site, tokens, solution
        self.accepted, self.failed, self.answers = {}, set(), Counter()
        self._numbers = itertools.count()

    @contextmanager
    def flowing(self, then=lambda: None):
        """`then` is called once the last upload is in."""
        stop = threading.Event()
        self.answers.clear()
        with ThreadPoolExecutor(len(self.tokens)) as pool:
            senders = [pool.submit(self._send_until, stop, team) for team in self.tokens]
            try:
                self.let_pass(2)
                yield
                self.let_pass(3)
            finally:
                stop.set()
        for sender in senders:
            sender.result()
        then()
        self.audit()

    def let_pass(self, uploads):
        goal = len(self.accepted) + uploads
        eventually(lambda: len(self.accepted) >= goal, seconds=60)

    def audit(self):
        def settled():
            found = json.loads(self.site.shell(AUDIT))
            assert found["is_as_recomputed"]
            return not found["unfinished"] and found

        found = eventually(settled, seconds=60)
        outcomes = {pk: (status, score and round(score, 9)) for pk, status, score in found["submissions"]}
        expected = {pk: ("scored", round(score, 9)) for pk, (_, score) in self.accepted.items()}
        assert outcomes == expected | dict.fromkeys(self.failed, ("failed", None))
        assert sorted(map(tuple, found["jobs"])) == sorted(
            (pk, "failed" if pk in self.failed else "done") for pk in outcomes
        )
        times_scored = Counter(re.findall(r"Done: score (\d+)", self.site.log.read_text()))
        # A worker that loses the database between its commit and the answer writes no line.
        assert set(times_scored.values()) == {1}

        scores = {team: [s for by, s in self.accepted.values() if by == team] for team in self.tokens}
        board = {r["name"]: (r["quiz_rmse"], r["entries"]) for r in self.site.board() if r["kind"] == "team"}
        assert board == {team: (round(min(each), 4), len(each)) for team, each in scores.items() if each}

    def _send_until(self, stop, team):
        while not stop.wait(0.3):
            content = predictions(self.solution, 2.5 + next(self._numbers) / 2000)
            submission = self._send(team, content)
            self.accepted[submission] = team, expected_rmse(self.solution, content, "quiz")

    def _send(self, team, content):
        """Like the client, it sends the same bytes until it has an answer."""
        for _ in range(200):
            try:
                answer = self.site.submit(content, self.tokens[team])
            except httpx.TransportError:
                self.answers["none"] += 1
            else:
                self.answers[answer.status_code] += 1
                if answer.status_code == 202:
                    return answer.json()["id"]
                assert answer.status_code == 503, answer.text
            time.sleep(0.3)
        raise AssertionError("the site did not come back")
