"""What the unit and strixup ask of any supervisor: run, complete, works or clean."""

import json
import os
import signal
import sys
from pathlib import Path

from endpoint import NO_ANSWER, Endpoint, Erred, Refused
from engine import Config, Engine
from head import Head
from listing import listing_file
from member import Worker, free_shared_memory, state_file
from proof import Task, task_named
from watchdog import SECONDS_FOR_PROOF, Watchdog

HERE = Path(__file__).parent
NO_WORK = 3


def obey(verb: str, engine: Engine) -> None:
    {"run": run, "complete": complete, "works": works, "clean": clean}[verb](engine)


def run(engine: Engine) -> None:
    config = read_config()
    # Leaving at once closes the links, which tells the others. The unit removes the container.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    if config["rank"]:
        Worker(engine, config).run()
    else:
        Head(engine, config, *client(engine, config)).run()


def complete(engine: Engine) -> None:
    _, task = client(engine, read_config())
    try:
        print(json.dumps(task.prove(SECONDS_FOR_PROOF)))
    except (Refused, Erred) as refusal:
        print(json.dumps({"refused": str(refusal)}))
    except NO_ANSWER as error:
        sys.exit(str(error))


def works(engine: Engine) -> None:
    """works SECONDS: exits with NO_WORK unless the server does some work within that time."""
    if not Watchdog(engine, *client(engine, read_config()), float(sys.argv[2])).sees_work():
        sys.exit(NO_WORK)


def clean(_: Engine) -> None:
    listing_file().unlink(missing_ok=True)
    state_file().unlink(missing_ok=True)
    free_shared_memory(read_config())


def read_config() -> Config:
    config: Config = json.loads((HERE / "service.json").read_text())
    config.update(json.loads((HERE / "signatures.json").read_text()))
    return config


def client(engine: Engine, config: Config) -> tuple[Endpoint, Task]:
    endpoint = Endpoint(config["socket"])
    return endpoint, engine.own_task(config) or task_named(config["task"], endpoint, engine)
