import re

from tests.support.servers import ROOT


def example(page, language):
    """A page's first block of code in that language."""
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]
