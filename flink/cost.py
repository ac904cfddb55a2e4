"""How much longer a job takes on the cluster than a local run does, on the same cores."""

import time

from benchmarks.random_programs import write_random_programs
from flink.proof import claim
from flink.runs import fetched, finish, start, summary
from flink.store import BUCKET

_SIZES = [*[(8, 200)] * 12, *[(12, 150)] * 8, *[(16, 120)] * 6, *[(18, 90)] * 2] * 7


def measure_cost(cluster, *flags):
    """`flags` go to the command. Start-up is the time of a job with one small program."""
    for name, sizes in {"least": [(2, 3)], "whole": _SIZES}.items():
        cluster.store.upload(write_random_programs(cluster.folder / name, sizes), name)

    def seconds(name, is_local):
        given = flags if name == "whole" and flags else ("--programs", f"s3://{BUCKET}/{name}")
        started = time.monotonic()
        finish(start(cluster, "mutation", name, *given, is_local=is_local))
        return time.monotonic() - started

    taken = {}
    for where in ("local", "cluster"):
        least, whole = (seconds(name, where == "local") for name in ("least", "whole"))
        print(f"{where}: {whole:.0f} s, of which {least:.0f} s are start-up.", flush=True)
        taken[where] = whole - least
    there, here = summary(fetched(cluster, "whole")), summary(cluster.folder / "local/whole")
    claim(
        there["mutation"] == here["mutation"], f"Both score {here['mutation']['mutants']:,} alike."
    )
    print(
        f"After start-up, the cluster takes {taken['cluster'] / taken['local']:.2f} times as long."
    )
