"""Mean query F1 against questions answered, with the citations' own indexing as the reviewer.

    python -m benchmarks.review QUERIES.jsonl CITATIONS... --index NAME --plot review.svg

The index must hold exactly those citations, loaded with --ignore-headings. All its answers are undone.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.exactness import final_entries
from benchmarks.quality import LEAST_MATCHES, measures
from benchmarks.strategies import mesh_only
from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE, NEW_FILE, engine_options
from probmesh.cli.strategy_input import open_index
from probmesh.review import queues, recording
from probmesh.review.answers import Answer, Verdict
from probmesh_indexer.labelled.truth import truth_of
from tests.support.brute_force import BruteForce

CUT = 0.2
SHEET = 100
POLICY_THRESHOLDS = [*np.arange(1, 10) / 10, 0.95, 1.01]


class Simulation:
    def __init__(self, index, texts, citations):
        brute_force = BruteForce(citations, index.vocabulary)
        matches = ((strategy, brute_force.hits(strategy)) for strategy in map(index.read, texts))
        self.index, self.searches = index, [(s, own) for s, own in matches if len(own) >= LEAST_MATCHES]
        self.strategies = [strategy for strategy, _ in self.searches]
        self.true = {citation.id: truth_of(citation, index.vocabulary).terms for citation in citations}

    def curve(self, sheets):
        """Questions answered and mean F1, before any sheet and after each."""
        points = [(0, self._f1())]
        for questions in sheets:
            answers = defaultdict(list)
            for question in questions:
                verdict = Verdict.YES if question.term in self.true[question.id] else Verdict.NO
                answers[question.id].append(Answer(question.term, verdict, "simulation"))
            recording.record(self.index, answers)
            points.append((points[-1][0] + len(questions), self._f1()))
        recording.undo(self.index, lambda *_: True, "simulation")
        return points

    def sheets_by_value(self, most):
        asked = 0
        # Late answers change little, so their sheets may be longer.
        while asked < most and (
            sheet := queues.by_value(self.index, self.strategies, max(SHEET, asked // 10))
        ):
            asked += len(sheet)
            yield sheet

    def sheets_by_policy(self):
        return (list(queues.by_policy(self.index, below, self.strategies)) for below in POLICY_THRESHOLDS)

    def _f1(self):
        return np.mean(
            [measures(self.index, *search, {"min_probability": CUT})[2] for search in self.searches]
        )


def draw(policy, value, path):
    with rc_context({"svg.hashsalt": "", "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=(7, 3.6), layout="constrained")
        axes = figure.subplots()
        axes.plot(*zip(*value, strict=True), label="the queue by value")
        axes.plot(*zip(*policy, strict=True), marker="o", markersize=3, label="the policy on terms")
        axes.set(xlabel="questions answered", ylabel="mean query F1", ylim=(0.6, 1))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.grid(color="0.92")
        axes.legend(frameon=False, loc="lower right")
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


@click.command(cls=Command)
@click.argument("mesh_queries", type=EXISTING_FILE)
@click.argument("sources", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--plot", type=NEW_FILE)
@engine_options
def main(mesh_queries: Path, sources, plot, address, index):
    texts = [query["strategy"] for query in mesh_only(mesh_queries)]
    simulation = Simulation(open_index(address, index), texts, [e.citation for e in final_entries(sources)])
    click.echo(f"{len(simulation.searches)} strategies, cut at probability {CUT}")
    policy = simulation.curve(simulation.sheets_by_policy())
    value = simulation.curve(simulation.sheets_by_value(policy[-1][0]))
    click.echo("term F1 below  questions  mean F1  questions by value for that F1")
    for below, (questions, f1) in zip([0, *POLICY_THRESHOLDS], policy, strict=True):
        needed = next((f"{asked:,}" for asked, own in value if round(own, 3) >= round(f1, 3)), "never")
        click.echo(f"{below:>13.2f}  {questions:>9,}  {f1:>7.3f}  {needed:>9}")
    click.echo("by value: " + ", ".join(f"{asked:,}: {f1:.3f}" for asked, f1 in value))
    if plot:
        draw(policy, value, plot)


if __name__ == "__main__":
    main()
