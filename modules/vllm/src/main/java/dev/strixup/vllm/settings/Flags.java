package dev.strixup.vllm.settings;

import dev.strixup.serving.flags.FlagLine;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Refuses arguments that would bypass a setting and its checks. */
final class Flags {
  private static final String PLACED = "strixup places the ranks; see vllm.executor";

  private static final SortedMap<String, String> TAKEN =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("--host", "set gateway.listen"),
              Map.entry("--uds", "set gateway.listen"),
              Map.entry("--grpc", "strixup tests and monitors the server over HTTP"),
              Map.entry("--ssl-certfile", "set gateway.tls"),
              Map.entry("--ssl-keyfile", "set gateway.tls"),
              Map.entry("--port", "set gateway.port"),
              Map.entry("--api-key", "set gateway.keys"),
              Map.entry("--hf-token", "set vllm.hf-token"),
              Map.entry("--model", "set vllm.model"),
              Map.entry("--revision", "set vllm.revision"),
              Map.entry("--max-model-len", "set vllm.context"),
              Map.entry("--gpu-memory-utilization", "set vllm.memory-utilization"),
              Map.entry("--tensor-parallel-size", "set vllm.tensor-parallel"),
              Map.entry("-tp", "set vllm.tensor-parallel"),
              Map.entry("--pipeline-parallel-size", "set vllm.pipeline-parallel"),
              Map.entry("-pp", "set vllm.pipeline-parallel"),
              Map.entry("--distributed-executor-backend", PLACED),
              Map.entry("--headless", PLACED),
              Map.entry("--master-addr", PLACED),
              Map.entry("--master-port", PLACED),
              Map.entry("--nnodes", PLACED),
              Map.entry("--node-rank", PLACED)));

  private Flags() {}

  /** Checks and returns the remaining flags, as the user wrote them. */
  static List<String> checked(FlagLine line) {
    TAKEN.forEach(
        (option, instead) -> line.refuse(flag -> option.equals(meant(flag.name())), instead));
    return line.remaining().stream().flatMap(flag -> flag.words().stream()).toList();
  }

  /** Prepends the options that select the model's {@code task}, if one is given. */
  static List<String> forTask(List<String> flags, String task) {
    Stream<String> options =
        switch (task) {
          case "chat" -> Stream.of("--runner=generate");
          case "embedding" -> Stream.of("--runner=pooling");
          case "rerank" -> Stream.of("--runner=pooling", "--convert=classify");
          default -> Stream.empty();
        };
    return Stream.concat(options, flags.stream()).toList();
  }

  /** vLLM accepts any unambiguous prefix of an option's name. */
  static boolean abbreviates(String name, String option) {
    return name.length() > 2 && option.startsWith(name);
  }

  private static String meant(String name) {
    return TAKEN.tailMap(name).keySet().stream()
        .findFirst()
        .filter(option -> abbreviates(name, option))
        .orElse("");
  }
}
