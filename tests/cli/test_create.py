import json


def test_create_previews_the_split_and_guards_against_reuse(site, ratings_file):
    def create(slug, *options):
        return site.run("create", slug, "--ratings", ratings_file, *options)

    assert "too thin to split" in create("none", "--cutoff", "2030-01-01").stderr
    made = json.loads(create("first", "--preset", "classroom", "--json").stdout)
    assert (made["quiz"], made["probe"], made["invitation"][:12]) == (80, 80, "/invitation/")
    assert "not final yet" in create("second").stderr

    site.shell("Competition.objects.update(final_at='2027-01-01T00:00Z')")
    assert "% of what this one would hide" in create("second").stderr
    assert "quiz can resolve" in create("second", "--reuse").stdout
    assert site.shell("print(Dataset.objects.count())") == "2"
