"""`dreamward` with two faults, and restarted when it dies. Temporal is told to notice that sooner than it would."""

import importlib
import os
import sys
import threading
import time
from datetime import timedelta

from temporalio.common import RetryPolicy

from dreamward.cli.main import main
from dreamward.jobs.fleet import activities, workflows
from dreamward.jobs.users.homes import Homes
from dreamward.jobs.users.inbox import Inbox

work, failed = Homes.work, set()


def faulty(homes, key, model):
    with homes.inside(key):
        typed = "".join(turn.typed for turn in Inbox().turns())
    if "DEADLY" in typed:
        os._exit(9)
    left = work(homes, key, model)
    if "TWICE" in typed and key not in failed:  # after the commit, and before Temporal hears of it
        failed.add(key)
        raise ValueError("private words")
    return left


def end_with(parent):
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(0)


Homes.work, activities.SUSPECT_ATTEMPT, supervisor = faulty, 2, os.getpid()
workflows._PATIENTLY |= {"heartbeat_timeout": timedelta(seconds=2), "retry_policy": RetryPolicy(backoff_coefficient=1)}
for name in ("agents.drivers.thinking", "jobs.fleet.worker"):
    importlib.import_module(f"dreamward.{name}")
while child := os.fork():
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 9:
        sys.exit(1)
threading.Thread(target=end_with, args=(supervisor,), daemon=True).start()
sys.exit(main())
