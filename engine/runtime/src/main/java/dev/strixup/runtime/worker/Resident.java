package dev.strixup.runtime.worker;

import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.engine.Runs;
import dev.strixup.runtime.engine.WorkerLock;

/** What a worker has loaded and connected, and lends to the commands that run inside it. */
public record Resident(Bundles bundles, Runs runs, Calls calls, WorkerLock lock) {}
