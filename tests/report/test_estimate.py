"""What a run says about its cost."""

from quantum_transforms.engines.cost import Cost
from quantum_transforms.report.estimate import describe_scoring


def test_a_short_job_gives_its_size_and_time():
    text = describe_scoring([(40_000, Cost(0, 1e-3)), (20_000, Cost(0, 1e-3))], 2, is_sample=False)
    assert text == "Scoring 60,000 gate mutants will take about 30 seconds on 2 workers."


def test_past_ten_minutes_it_names_a_sample_that_takes_one():
    # In two minutes of one core, 20 s go to the small case. The rest buys 100 mutants at 1 s each.
    cases = [(72_000, Cost(0, 0.5, sharing=2)), (20, Cost(0, 1))]
    assert describe_scoring(cases, 2, is_sample=False) == (
        "Scoring 72,020 gate mutants will take about 5 hours on 2 workers. "
        "Scoring a sample, with --mutants_per_row 100, would take about a minute."
    )


def test_slow_frameworks_are_counted_apart():
    text = describe_scoring([(10, Cost(0, 1e-3, seconds_before=120))] * 4, 2, is_sample=False)
    assert text.endswith(
        "on 2 workers. Before that, running the programs on the frameworks takes about 4 minutes."
    )
