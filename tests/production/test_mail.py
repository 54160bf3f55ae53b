import socket

from tests.support.browsing import PASSWORD
from tests.support.servers import eventually


def test_sign_ups_and_an_import_go_on_beside_a_mail_port_that_never_answers(site, ratings_file):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        site.environment["TENPERCENT_EMAIL_URL"] = f"smtp://127.0.0.1:{silent.getsockname()[1]}"
        site.create(ratings_file)
        token = site.organizer_token()
        site.serve()
        for name in ("ada", "bob", "eve"):
            form = {"username": name, "email": f"{name}@example.org"}
            answer = site.post_form("/accounts/signup/", **form, password1=PASSWORD, password2=PASSWORD)
            assert answer.status_code == 302
        silent.settimeout(60)
        with silent.accept()[0]:
            dataset = site.api("POST", "datasets", token, files={"ratings": ratings_file.read_bytes()}).json()
            eventually(
                lambda: site.api("GET", f"datasets/{dataset['id']}", token).json()["status"] != "reading"
            )

            assert site.api("GET", f"datasets/{dataset['id']}", token).json()["status"] == "review"
    assert site.shell("print(Letter.objects.filter(state='waiting').count())") == "3"
