"""A small repository with a history, in the current folder."""

import datetime

from support.helpers import git, write

GUIDE = "# Kiln\n\nKiln fires pots. A firing is retried 3 times.\n\nSet `KILN_HEAT` first. See `kiln/glaze.py`.\n"
RECORD = "---\nstatus: {}\n{}---\n# {}\n\n## Context\n\nPots cracked.\n\n## Decision\n\n{}\n"


def days_ago(days):
    return str(datetime.date.today() - datetime.timedelta(days))


def commit(author, days, message, files=()):
    for name, text in dict(files).items():
        write(name, text)
    git(".", "add", "--all")
    email, date = f"{author.split()[0].lower()}@example.com", f"{days_ago(days)}T12:00:00"
    git(".", "commit", "--allow-empty", "-m", message, f"--author={author} <{email}>", f"--date={date}")


def kiln():
    git(".", "init", "-b", "main")
    code = {
        "kiln/fire.py": 'RETRIES = 3\nHEAT = environ["KILN_HEAT"]\n',
        "kiln/glaze.py": "def mix_glaze():\n    pass\n",
    }
    commit("Ines Duarte", 300, "Start the kiln", {"README.md": GUIDE, **code})
    cooling = RECORD.format("Accepted", "applies_to: [kiln/fire.py]\n", "Cool slowly", "We will cool pots overnight.")
    commit("Olu Bello", 200, "Record how pots cool", {"docs/adr/0001-cooling.md": cooling})
    salt = RECORD.format("Proposed", "", "Salt glazing", "We will throw salt into the kiln.")
    commit("Ines Duarte", 100, "Propose salt glazing", {"docs/adr/0002-salt.md": salt})
    sieved = "def mix_glaze():\n    sieve()\n"
    commit("Olu Bello", 50, "Sieve the glaze\n\nLumps left bare patches on mugs.", {"kiln/glaze.py": sieved})
    commit("Olu Bello", 40, "Sieve twice", {"kiln/glaze.py": f"{sieved}    sieve()\n"})
    commit("Mei Tanaka", 2, "Add a shelf planner", {"kiln/shelves.py": "def plan_shelves():\n    return []\n"})
