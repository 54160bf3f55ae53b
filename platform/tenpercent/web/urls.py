from django.urls import include, path

from tenpercent.web.views import account, competition, leaderboard, manage, site, submissions

in_competition = [
    path("", competition.overview, name="competition"),
    path("data/", competition.data, name="data"),
    path("data/<name>", competition.file, name="file"),
    path("rules/", competition.rules, name="rules"),
    path("leaderboard/", leaderboard.leaderboard, name="leaderboard"),
    path("submissions/", submissions.history, name="submissions"),
    path("submissions/upload/", submissions.upload, name="upload"),
    path("manage/", manage.dashboard, name="manage"),
    path("manage/close/", manage.close, name="close"),
    path("manage/reopen/", manage.reopen, name="reopen"),
    path("manage/publish/", manage.publish, name="publish"),
]

urlpatterns = [
    path("", site.home, name="home"),
    path("healthz", site.health, name="health"),
    path("setup/<key>/", account.setup, name="setup"),
    path("profile/", account.overview, name="profile"),
    path("profile/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("submissions/<int:submission_id>/file/", submissions.file, name="submission_file"),
    path("c/<slug:slug>/", include(in_competition)),
]
