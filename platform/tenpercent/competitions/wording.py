"""The texts that a competition starts with."""

RULES = """\
1. Use one account, and compete in one team.
2. Do not look up, or try to work out, the hidden ratings or who the users are.
3. Do not share predictions with other teams.
4. Use the data for this competition alone, unless its terms allow more.
5. The lowest RMSE on the test set wins. Of two equal scores, the earlier submission wins.
"""
