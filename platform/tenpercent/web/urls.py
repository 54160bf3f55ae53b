from django.urls import URLPattern, URLResolver, include, path, register_converter
from django.urls.converters import StringConverter

from tenpercent.web.views import (
    account,
    admin,
    competition,
    datasets,
    entering,
    leaderboard,
    site,
    submissions,
    team,
)
from tenpercent.web.views.manage import anchors, calendar, entry, records, running, settings, texts


class FileName(StringConverter):
    regex = r"[A-Za-z_]+\.[a-z]+"


register_converter(FileName, "file")

organizing = [
    path("", calendar.dashboard, name="manage"),
    path("open/", calendar.open_, name="open"),
    path("open/cancel/", calendar.cancel_opening, name="cancel_opening"),
    path("last-call/", calendar.last_call, name="last_call"),
    path("close/", calendar.close, name="close"),
    path("publish/", calendar.publish, name="publish"),
    path("preview/", calendar.preview, name="preview"),
    path("clone/", calendar.clone, name="clone"),
    path("delete/", calendar.delete, name="delete_draft"),
    path("settings/", settings.general, name="manage_settings"),
    path("split/", settings.split, name="manage_split"),
    path("prize/", settings.prize, name="manage_prize"),
    path("anchors/", anchors.index, name="manage_anchors"),
    path("anchors/upload/", anchors.upload, name="upload_anchor"),
    path("anchors/<int:anchor_id>/", anchors.change, name="change_anchor"),
    path("entry/", entry.index, name="manage_entry"),
    path("entry/link/", entry.renew_link, name="renew_link"),
    path("entry/roster/", entry.upload_roster, name="upload_roster"),
    path("entry/roster/mail/", entry.mail_roster, name="mail_roster"),
    path("entry/roster/<int:seat_id>/remove/", entry.remove_seat, name="remove_seat"),
    path("entry/requests/<int:admission_id>/", entry.decide, name="decide_request"),
    path("entry/organizers/", entry.add_organizer, name="add_organizer"),
    path("entry/organizers/<int:account_id>/remove/", entry.remove_organizer, name="remove_organizer"),
    path("pages/", texts.index, name="manage_texts"),
    path("pages/description/", texts.edit_text, {"field": "description"}, name="edit_description"),
    path("pages/rules/", texts.edit_text, {"field": "rules"}, name="edit_rules"),
    path("pages/new/", texts.edit_page, name="new_page"),
    path("pages/<int:page_id>/", texts.edit_page, name="edit_page"),
    path("announce/", texts.announce, name="announce"),
    path("teams/", running.teams, name="manage_teams"),
    path("teams/<int:team_id>/", running.team, name="manage_team"),
    path("submissions/", running.submissions, name="manage_submissions"),
    path("submissions/rescore/", running.rescore_all, name="rescore_all"),
    path("submissions/<int:submission_id>/", running.rule_on_submission, name="rule_on_submission"),
    path("jobs/", running.jobs, name="manage_jobs"),
    path("jobs/<int:job_id>/retry/", running.retry_job, name="retry_job"),
    path("integrity/", running.integrity, name="manage_integrity"),
    path("exports/", records.exports, name="manage_exports"),
    path("exports/<file:name>", records.export, name="export"),
    path("exports/hidden/<file:name>", records.hidden_file, name="hidden_file"),
    path("log/", records.log, name="manage_log"),
]

in_competition: list[URLPattern | URLResolver] = [
    path("", competition.overview, name="competition"),
    path("pages/<int:page_id>/", competition.page, name="page"),
    path("data/", competition.data, name="data"),
    path("data/<file:name>", competition.file, name="file"),
    path("anchors/", competition.anchors, name="anchors"),
    path("leaderboard/", leaderboard.leaderboard, name="leaderboard"),
    path("rules/", entering.rules, name="rules"),
    path("rules/<int:version>/", entering.earlier_rules, name="earlier_rules"),
    path("rules/ask/", entering.ask, name="ask_to_enter"),
    path("submissions/", submissions.history, name="submissions"),
    path("submissions/upload/", submissions.upload, name="upload"),
    path("submissions/<int:submission_id>/pick/", submissions.pick, name="pick"),
    path("team/", team.overview, name="team"),
    path("team/rename/", team.rename, name="rename_team"),
    path("team/invitations/", team.invite, name="invite"),
    path("team/invitations/<int:invitation_id>/", team.answer, name="answer_invitation"),
    path("team/leave/", team.leave, name="leave_team"),
    path("team/methods/", team.attach_method, name="attach_method"),
    path("team/methods/<int:method_id>/remove/", team.remove_method, name="remove_method"),
    path("manage/", include(organizing)),
]

urlpatterns = [
    path("", site.home, name="home"),
    path("healthz", site.health, name="health"),
    path("new/", site.new_competition, name="new_competition"),
    path("invitation/<slug:key>/", entering.invitation, name="invitation"),
    path("datasets/", datasets.index, name="datasets"),
    path("datasets/upload/", datasets.upload, name="upload_dataset"),
    path("datasets/ready-made/", datasets.upload, {"ready_made": True}, name="upload_ready_made"),
    path("datasets/generate/", datasets.generate, name="generate_dataset"),
    path("datasets/<int:dataset_id>/", datasets.detail, name="dataset"),
    path("datasets/<int:dataset_id>/delete/", datasets.delete, name="delete_dataset"),
    path("setup/<key>/", admin.setup, name="setup"),
    path("admin/", admin.accounts, name="admin"),
    path("admin/<int:account_id>/", admin.account, name="admin_account"),
    path("profile/", account.overview, name="profile"),
    path("profile/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("profile/delete/", account.delete, name="delete_account"),
    path("submissions/<int:submission_id>/file/", submissions.file, name="submission_file"),
    path("methods/<int:method_id>/file/", team.method_file, name="method_file"),
    path("c/<slug:slug>/", include(in_competition)),
]
