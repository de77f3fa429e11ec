package dev.strixup.vllm.server;

import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.live.Pages;
import dev.strixup.serving.live.ServerClient;
import dev.strixup.serving.service.SupervisorReport;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads vLLM's load and limitations. vLLM reveals what a model cannot do only by refusing a
 * request, which it does immediately.
 */
public final class VllmGauges implements Gauges {
  static final String NO_CHAT =
      "The model cannot chat or call tools: it has no chat template, so it only completes text";

  private static final String CHAT = "/v1/chat/completions";
  private static final List<Object> HELLO = List.of(Map.of("role", "user", "content", "Hello."));

  @Override
  public boolean overRdma(SupervisorReport report) {
    return ProveCompletion.sawRdma(report);
  }

  @Override
  public List<String> morePages() {
    return List.of();
  }

  @Override
  public Optional<Double> cacheShare(Pages pages) {
    return pages.metric("vllm:kv_cache_usage_perc");
  }

  @Override
  public double uncountedTokens(Pages pages) {
    return 0;
  }

  @Override
  public List<String> limits(ServerClient server) {
    String refusal = server.post(CHAT, Map.of("messages", HELLO, "max_tokens", 1)).refusal(CHAT);
    return refusal.contains("you must provide a chat template")
        ? List.of(NO_CHAT)
        : noTools(server).stream().toList();
  }

  static Optional<String> noTools(ServerClient server) {
    Object tool = Map.of("type", "function", "function", Map.of("name", "wait"));
    Pages answer =
        server.post(CHAT, Map.of("messages", HELLO, "max_tokens", 1, "tools", List.of(tool)));
    return answer.refusal(CHAT).contains("--tool-call-parser")
        ? Optional.of(
            "The model cannot call tools: if it supports them, set tool-parser in its recipe")
        : Optional.empty();
  }
}
