package dev.strixup.vllm.settings;

import dev.strixup.api.Problem;
import dev.strixup.serving.flags.Flag;
import dev.strixup.serving.flags.NamedFiles;
import java.util.List;
import java.util.Optional;

/**
 * The files on the head that vLLM's flags name. They are mounted in the API server's container, but
 * not for ranks that Ray starts or that run on other nodes.
 */
public record FlagFiles(NamedFiles named) {
  public static final String WRITERS = "--download-dir|--profiler-config.*";

  /** The options whose files only the API server reads. */
  private static final String FRONT_END =
      "--(chat-template|tool-parser-plugin|generation-config|allowed-local-media-path)";

  /**
   * Returns a rank's flags. Ranks on other nodes get no flags that name files, because vLLM checks
   * that each file exists even if it would not read it.
   */
  public List<String> flagsOf(int rank) {
    return rank == 0 ? named.flags() : named.flagsThatNameNothing();
  }

  /** Reports files that ranks outside the server's container need but cannot reach. */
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
