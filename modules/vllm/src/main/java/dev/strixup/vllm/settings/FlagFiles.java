package dev.strixup.vllm.settings;

import dev.strixup.api.Problem;
import dev.strixup.serving.flags.Flag;
import dev.strixup.serving.flags.NamedFiles;
import java.util.List;
import java.util.Optional;

/**
 * The files on the head that vLLM's flags name. They reach the container of the API's server, and
 * not those of ranks that Ray starts or that run on other nodes.
 */
public record FlagFiles(NamedFiles named) {
  public static final String WRITERS = "--download-dir|--profiler-config.*";

  /** Only the API's server reads what these name. */
  private static final String FRONT_END =
      "--(chat-template|tool-parser-plugin|generation-config|allowed-local-media-path)";

  /** Another node's rank checks that each file exists, though it would not read it. */
  public List<String> flagsOf(int rank) {
    return rank == 0 ? named.flags() : named.flagsThatNameNothing();
  }

  /** For ranks that run outside the server's own container. */
  public Optional<Problem> outOfReach() {
    List<String> options =
        named.naming().stream().filter(flag -> !flag.is(FRONT_END)).map(Flag::name).toList();
    return options.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "vllm.flags names a file on the head that every rank must read",
                String.join(", ", options),
                "Put it under ~/.local/share/strixup/files on every node, and name it in the flag"
                    + " as /strixup/files/NAME. Every container sees that folder."));
  }
}
