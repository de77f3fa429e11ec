package dev.strixup.serving.service;

import dev.strixup.containers.KnownErrors;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.toolkit.ManagedFile;
import java.util.List;
import java.util.Map;

/**
 * How an engine runs on one node.
 *
 * @param programs its files in the service's folder, among them {@code supervisor.py}
 * @param agreement values that must be equal on all nodes of one server, so that nodes with old and
 *     new settings never join each other
 * @param stages the command of each container by name. The one named {@code server} serves.
 * @param config what the engine's own Python reads, and any of these for the loop: {@code checks},
 *     the stages to run in turn before the server; {@code capacity}, the most requests that the
 *     gateway passes on at once; {@code slots}, how many of those the server works on at once;
 *     {@code listens}, the address and port at which a worker must answer before the head starts;
 *     {@code rankContainers}, those whose shared memory is freed after a round, by default the
 *     service's own; {@code reset}, a command that ends ranks in another service's container
 */
public record Launch(
    List<ManagedFile> programs,
    KnownErrors knownErrors,
    Task task,
    List<String> agreement,
    Map<String, List<String>> stages,
    Map<String, Object> config) {
  /** Builds a launch from the model and the files that the flags name. */
  @FunctionalInterface
  public interface Planner {
    Launch plan(Model model, NamedFiles files);
  }
}
