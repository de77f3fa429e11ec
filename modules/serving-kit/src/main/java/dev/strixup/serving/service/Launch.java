package dev.strixup.serving.service;

import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.toolkit.ManagedFile;
import java.util.List;
import java.util.Map;

/**
 * How an engine runs on one node.
 *
 * @param programs its files in the service's folder, among them {@code supervisor.py}
 * @param agreement the same on all nodes that may form one server, so that old and new never meet
 * @param stages the command of each container by name. The one named {@code server} serves.
 * @param config what else the supervisor is to know
 */
public record Launch(
    List<ManagedFile> programs,
    Task task,
    List<String> agreement,
    Map<String, List<String>> stages,
    Map<String, Object> config) {
  /** From the model and the files that the flags name. */
  @FunctionalInterface
  public interface Planner {
    Launch plan(Model model, NamedFiles files);
  }
}
