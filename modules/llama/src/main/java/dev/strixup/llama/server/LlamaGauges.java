package dev.strixup.llama.server;

import com.grack.nanojson.JsonArray;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.live.Pages;
import dev.strixup.serving.live.ServerClient;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads llama.cpp's load from its slots. Its metrics count a request's tokens only when the request
 * ends, and never count the tokens in the cache.
 */
public final class LlamaGauges implements Gauges {
  private static final String SLOTS = "/slots";
  private static final String PROPERTIES = "/props";
  private static final Pattern CONTEXT = Pattern.compile("--ctx-size ([1-9]\\d*)");

  /** llama.cpp's fallback for a model without a chat template, with white space removed. */
  private static final String MAKESHIFT_TEMPLATE =
      "{%-formessageinmessages-%}{{-'<|im_start|>'+message.role+''+message.content+'<|im_end|>'-}}"
          + "{%-endfor-%}{%-ifadd_generation_prompt-%}{{-'<|im_start|>assistant'-}}{%-endif-%}";

  @Override
  public boolean overRdma(SupervisorReport report) {
    return !Json.list(report.fields(), "overRdma", String.class).isEmpty();
  }

  @Override
  public List<String> morePages() {
    return List.of(SLOTS);
  }

  /**
   * Counts only running requests, because an idle slot's tokens are evicted for the next request.
   */
  @Override
  public Optional<Double> cacheShare(Pages pages) {
    Matcher room = CONTEXT.matcher(pages.command());
    if (!room.find() || pages.value(JsonArray.class, List.of(SLOTS)).isEmpty()) {
      return Optional.empty();
    }
    double held =
        busy(pages).mapToDouble(slot -> number(pages, SLOTS, slot, "n_prompt_tokens")).sum();
    return Optional.of(Math.min(1, held / Long.parseLong(room.group(1))));
  }

  @Override
  public double uncountedTokens(Pages pages) {
    return busy(pages)
        .mapToDouble(slot -> number(pages, SLOTS, slot, "next_token", 0, "n_decoded"))
        .sum();
  }

  @Override
  public List<String> limits(ServerClient server) {
    Pages pages = server.get(List.of(PROPERTIES));
    if (pages
        .value(String.class, List.of(PROPERTIES, "chat_template"))
        .filter(template -> template.replaceAll("\\s", "").equals(MAKESHIFT_TEMPLATE))
        .isPresent()) {
      return List.of(
          "The model may be unable to chat, and cannot call tools: it has no chat"
              + " template, so llama.cpp uses a generic one");
    }
    return pages
            .value(Boolean.class, List.of(PROPERTIES, "chat_template_caps", "supports_tool_calls"))
            .orElse(true)
        ? List.of()
        : List.of("The model cannot call tools: its chat template does not support them");
  }

  private static IntStream busy(Pages pages) {
    return IntStream.range(
            0, pages.value(JsonArray.class, List.of(SLOTS)).map(List::size).orElse(0))
        .filter(
            slot ->
                pages.value(Boolean.class, List.of(SLOTS, slot, "is_processing")).orElse(false));
  }

  private static double number(Pages pages, Object... way) {
    return pages.value(Number.class, List.of(way)).map(Number::doubleValue).orElse(0.0);
  }
}
