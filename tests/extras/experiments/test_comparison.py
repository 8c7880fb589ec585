import codecs
import json

import pytest


def run(arm, repetition=0, elapsed=100, **fields):
    return {
        "taskID": "t",
        "arm": arm,
        "model": "p/m",
        "cohort": "c",
        "repetition": repetition,
        "outcome": "completed",
        "verified": True,
        "elapsedMs": elapsed,
    } | fields


def pairs(number, **fields):
    return [run(arm, turn, turn + 1, **fields) for turn in range(number) for arm in "ab"]


@pytest.fixture
def compared(evaluate):
    return lambda runs, *options: evaluate("compare", "--json", *options, stdin=runs).json


def test_failures_count_against_the_rate_and_stay_out_of_the_times(compared):
    runs = [
        *(run("a", turn, elapsed) for turn, elapsed in enumerate([100, 200, 0, 400, 500, 600])),
        run("b", 0, 150),
        run("b", 1, 500),
        run("b", 2, 700),
        run("b", 3, 1, outcome="failed", verified=False),
        run("b", 4, 9000, outcome="timeout", verified=False),
        run("b", 5, 1, verified=False),
    ]
    comparison = compared(runs)
    candidate = comparison["candidate"]
    assert {"arm": "b", **comparison["cells"][0]["candidate"]} == candidate
    del candidate["metrics"]
    assert candidate == {
        "arm": "b",
        "count": 6,
        "verifiedCount": 3,
        "successRate": 0.5,
        "successfulElapsedMedianMs": 500,
        "successfulElapsedP95Ms": None,
        "failures": {"failed": 1, "timeout": 1, "cancelled": 0, "completed_unverified": 1},
    }
    assert comparison["baseline"]["successfulElapsedMedianMs"] == 300
    assert comparison["pairedVerifiedCount"] == 3
    assert comparison["ratioSampleCount"] == 2
    assert comparison["medianCandidateOverBaselineElapsedRatio"] == 2


def test_p95_needs_twenty_verified_runs_of_one_cell(compared):
    def p95s(runs):
        comparison = compared(runs)
        wholes = [comparison, *comparison["cells"]]
        return [each["baseline"]["successfulElapsedP95Ms"] for each in wholes]

    assert p95s(pairs(20)) == [19, 19]
    assert p95s([run("a", verified=False), *pairs(20)[1:]]) == [None, None]
    assert p95s(pairs(21) + pairs(19, taskID="u")) == [None, 20, None]


def test_only_whole_counters_are_counted(compared):
    runs = pairs(5)
    runs[0] |= {"toolCalls": 0}
    runs[2] |= {"toolCalls": 5, "metricsStatus": "observed", "outcome": "failed", "verified": False}
    runs[4] |= {"toolCalls": 99, "metricsStatus": "partial"}
    runs[6] |= {"toolCalls": 99, "metricsStatus": "unavailable"}
    metrics = compared(runs)["baseline"]["metrics"]
    assert metrics["toolCalls"] == {"observedCount": 2, "missingCount": 3, "median": 2.5}
    assert metrics["inputTokens"] == {"observedCount": 0, "missingCount": 5, "median": None}


@pytest.mark.parametrize(
    ("arms", "options", "baseline"),
    [
        (["x", "y"], [], "x"),
        (["x", "y"], ["--baseline", "y"], "y"),
        (["x", "y"], ["--candidate", "x"], "y"),
        (["x", "baseline"], [], "baseline"),
        (["x", "baseline"], ["--baseline", "x"], "x"),
    ],
)
def test_the_baseline_is_chosen(compared, arms, options, baseline):
    assert compared([run(arm) for arm in arms], *options)["baseline"]["arm"] == baseline


def test_a_stream_from_windows_reads_as_the_array_does(compared):
    lines = [json.dumps({"type": "run", "run": each}) for each in pairs(2)]
    unclosed = codecs.BOM_UTF8 + "\r\n".join([*lines, "", ""]).encode()
    closed = unclosed + b'{"type": "comparison", "comparison": {}, "incomplete": false}'
    assert compared(closed) == compared(pairs(2))
    assert "cut short" in compared(unclosed)["limitations"][0]


def test_the_table_shows_gaps_as_gaps_and_names_harmlessly(evaluate):
    runs = [run("a", toolCalls=3), run("b\x1b[2J", outcome="timeout", verified=False)]
    text = evaluate("compare", "--root", "nowhere", stdin=runs).out
    rows = [line.split() for line in text.splitlines()]
    assert rows[1] == ["t", "a", "1/1", "100%", "100", "ms", "-"]
    assert rows[2][1:] == ["0/1", "0%", "-", "-", "1", "timeout"]
    assert ["toolCalls", "3", "-"] in rows
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        (b"", "no runs"),
        (b"\xff", "not valid JSON"),
        (b'\n{"type": "other"}', "line 2"),
        pytest.param(b" " * 8_000_001, "over 8,000,000 bytes", id="large"),
        ([*pairs(1), run("a")], "twice"),
        (pairs(2)[:-1], "repetition 1, in arm a has no partner"),
        ([run("a"), run("b", cohort="other")], "2 unpaired runs"),
        ([*pairs(1), run("c")], "3 arms"),
        ([run("a", outcome="failed"), run("b")], "only a completed run"),
        ([run("a"), run("b", note="")], "Run 2 is not valid: note: unknown key"),
        ([run("a", elapsed=-1), run("b")], "elapsedMs"),
    ],
)
def test_bad_runs_are_refused_with_their_cause(evaluate, runs, cause):
    answer = evaluate("compare", "--json", stdin=runs)
    assert answer.refusal == (2, "ERR_INVALID_INPUT")
    assert cause in answer.json["error"]["message"]


@pytest.mark.parametrize("options", [["--baseline=z"], ["--baseline=a", "--candidate=a"]])
def test_the_named_arms_must_be_the_two(evaluate, options):
    assert evaluate("compare", "--json", *options, stdin=pairs(1)).refusal == (2, "ERR_USAGE")
