"""Each command, with its start-up. `simulate` stands for the service."""

from collections.abc import Iterator
from contextlib import closing

from benchmarking import sites
from benchmarking.wide.stopwatch import Timing, command
from benchmarking.wide.workload import CODE, MEMBER, Workload
from veingate.site import ledger
from veingate.site.site import Site

_SOMEBODY = sites.name(7)
_FOR_EVERY_MODALITY = {
    "demo": "demo --modality {modality}",
    "init": "init --modality {modality} --site blank",
    "enroll": f"enroll {MEMBER} 0.png 1.png 2.png --consent",
    "people set": f"people set {MEMBER} --code {CODE}",
    "identify, one picture": "identify 3.png",
    "identify, many pictures": "identify {pictures}",
    "identify --draw": "identify frame.png --draw drawn.png",
    "verify, one picture": f"verify {MEMBER} 3.png",
    "verify, many pictures": f"verify {MEMBER} {{pictures}}",
    "aim": "aim frame.png",
    "simulate, visits": "simulate visits.jsonl",
    "evaluate": "evaluate hands --modality {modality}",
}
_FOR_ONE = {
    "--help": "--help",
    "people list": "people list",
    "people list --json": "people list --json",
    "people list, a search": "people list 007",
    "people list --enrol-again": "people list --enrol-again",
    "people add": "people add member-02 --code 4938170265",
    "people show": f"people show {_SOMEBODY}",
    "people revoke": f"people revoke {_SOMEBODY}",
    "people erase": f"people erase {_SOMEBODY} --yes",
    "people export": "people export out.csv",
    "people import, new with codes": "people import new.csv --yes --site blank",
    "people import, new dates": "people import renewed.csv --yes",
    "groups set": "groups set staff",
    "holidays add": "holidays add 2099-12-25",
    "admins add": "admins add admin-02",
    "tokens list": "tokens list",
    "doors card": "doors card",
    "log": "log",
    "log --csv": "log --csv",
    "log --last": "log --last 100",
    "log --verify": "log --verify",
    "status": "status",
    "clock": "clock",
    "doctor": "doctor",
    "model use": "model use shipped",
    "simulate, idle days": "simulate days.jsonl",
    "backup": "backup saved",
    "restore, elsewhere": "restore saved --yes --site elsewhere",
    "restore, in place": "restore saved --yes",
    "upkeep, with a backup": "upkeep",
}


def time_all(work: Workload) -> Iterator[tuple[str, Timing]]:
    def run(line: str) -> Timing:
        words = line.format(modality=work.modality, pictures=" ".join(work.pictures)).split()
        return command(work.folder, *words)

    for feature, line in (_FOR_EVERY_MODALITY | (_FOR_ONE if work.whole else {})).items():
        if not (work.modality == "thermal" and line.startswith("identify")):
            yield feature, run(line)
    if work.whole:
        _age(work, "elsewhere")
        yield "restore, after erasures", run("restore saved --yes --site elsewhere")
        run("people import lapsed.csv --yes --site elsewhere")
        yield "upkeep, all hands due", run("upkeep --site elsewhere")


def _age(work: Workload, folder: str) -> None:
    """Erases one person in a hundred, and keeps no hand beyond a membership."""
    with closing(Site.open(work.folder / folder)) as site, site.write():
        for number in range(10, work.people, 100):
            ledger.note(site, "erased", site.person(sites.name(number)).id)
    settings = work.folder / folder / "veingate.toml"
    settings.write_text(settings.read_text().replace("membership_days = 30", "membership_days = 0"))
