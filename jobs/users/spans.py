"""Runs and denials as OpenTelemetry spans. They hold counts and our own names: no text, and no path of a memory."""

import time

from opentelemetry import trace

from ...memory.run import Run
from ...memory.store import Memory
from ...sandbox.tools import TOOLS


def trace_runs(memory: Memory, key: str = "") -> None:
    """Each run's span is written when it ends. That of an approval starts now, and not when the run was held."""
    opened = time.time()

    def record(run: Run) -> None:
        tracer = trace.get_tracer("dreamward")
        facts = {
            "user_key": key,
            "run.id": run.id,
            "run.helper": run.helper,
            "run.status": run.status,
            "run.cause": run.cause,
            "run.model": run.model,
            "run.changes": len(run.changes),
            "run.denied": len(run.denied),
        } | {f"usage.{name}": count for name, count in run.usage.items()}
        if run.cost is not None:
            facts["usage.cost_usd"] = run.cost
        span = tracer.start_span(
            "dreamward.run",
            attributes={f"dreamward.{name}": value for name, value in facts.items() if value != ""},  # type: ignore[misc]
            start_time=int(max(run.started, opened) * 1e9),
        )
        for denial in run.denied if run.started >= opened else ():
            tool = denial["tool"] if denial["tool"] in TOOLS else "other"  # a model may make up any name
            named = {"dreamward.denial.tool": tool, "dreamward.denial.rule": denial["rule"]}
            tracer.start_span("dreamward.denial", trace.set_span_in_context(span), attributes=named).end()
        if run.status == "failed":
            span.set_status(trace.StatusCode.ERROR, run.cause)
        span.end()

    memory.on_end = record
