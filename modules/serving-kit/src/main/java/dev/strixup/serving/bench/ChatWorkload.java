package dev.strixup.serving.bench;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Benchmark.Chat;
import dev.strixup.api.Benchmark.Turn;
import dev.strixup.serving.bench.ChatServer.Round;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures one set of chat turns, as clients would send them. Each instance is used once. */
final class ChatWorkload {
  private static final String TOOL = "tool";
  private static final String WARM_UP = "warm-up";
  static final List<String> KINDS =
      List.of("prose", "code", "edit", TOOL, "long context", "reasoning");

  private static final int WARM_UP_PROMPT = 512;
  private static final int WARM_UP_OUTPUT = 8;

  /** An answer with fewer tokens than this after its first is too short to give a reliable rate. */
  private static final int FEWEST_TIMED = 8;

  /** How a prompt is sent. If the server refuses one form, the next is tried. */
  private enum Form {
    TOOLS,
    CHAT,
    TEXT
  }

  /** A prompt with the token counts of its task and of all its filler. */
  private record Counted(Prompt prompt, int task, int filler) {}

  private final ChatServer server;
  private final int promptTokens;
  private final int outputTokens;
  private final int concurrency;
  private final int room;

  /** The number of tokens that the chat template adds, measured during the warm-up. */
  private int template;

  ChatWorkload(ChatServer server, int promptTokens, int outputTokens, int concurrency) {
    this.server = server;
    this.promptTokens = promptTokens;
    this.outputTokens = outputTokens;
    this.concurrency = concurrency;
    room = usable(server.room(concurrency));
  }

  /** Leaves a margin, since the length of a padded prompt is an estimate. */
  static int usable(int room) {
    return room - 16 - room / 25;
  }

  Chat measure(int askedSet, Consumer<String> starting) {
    int set = server.claim(askedSet);
    starting.accept("warming up");
    Form plain = warmUp(set);
    List<Round> rounds = new ArrayList<>();
    for (String kind : KINDS) {
      starting.accept(kind);
      boolean tools = kind.equals(TOOL) && plain == Form.CHAT && server.offersTools();
      rounds.add(turn(kind, set, tools ? Form.TOOLS : plain));
    }
    double usualRate = usualRate(rounds);
    List<Turn> turns = new ArrayList<>();
    for (Round round : rounds) {
      turns.add(
          new Turn(
              KINDS.get(turns.size()),
              round.read() / round.reading(),
              longEnough(round) ? round.written() / round.writing() : usualRate,
              round.drafted(),
              round.accepted()));
    }
    return new Chat(set, turns, rounds.stream().anyMatch(Round::disturbed));
  }

  /** Warms up the server, and returns the form in which it accepts a prompt without tools. */
  private Form warmUp(int set) {
    int tokens = Math.min(WARM_UP_PROMPT, promptTokens / 2);
    List<Counted> prompts = prompts(WARM_UP, set, tokens);
    List<String> texts = prompts.stream().map(each -> text(each, tokens)).toList();
    List<Map<String, Object>> chats =
        texts.stream().map(text -> body(Form.CHAT, text, set, WARM_UP_OUTPUT)).toList();
    Round round = server.time(ChatServer.CHAT, chats);
    if (round.refusal().isEmpty()) {
      int own = server.count(texts).stream().mapToInt(count -> count).sum();
      template = Math.max(0, round.read() - own) / concurrency;
      return Form.CHAT;
    }
    server.forcedTokensPerSecond(Math.max(WARM_UP_OUTPUT, tokens), WARM_UP_OUTPUT, concurrency);
    return Form.TEXT;
  }

  private Round turn(String kind, int set, Form first) {
    List<Counted> prompts = prompts(kind, set, promptTokens);
    String refusal = "";
    for (Form form : EnumSet.range(first, Form.TEXT)) {
      Round round = send(kind, prompts, form);
      if (round.refusal().isEmpty()) {
        return round;
      }
      refusal = round.refusal();
    }
    throw MeasureScript.unmeasurable(refusal);
  }

  private Round send(String kind, List<Counted> prompts, Form form) {
    String suffix =
        kind.equals(TOOL) && form != Form.TOOLS ? Phrasebook.choices("tool as text").get(0) : "";
    String extra = form == Form.TOOLS ? JsonWriter.string(ChatServer.tools("workload")) : suffix;
    int fixed = template + (extra.isEmpty() ? 0 : server.count(List.of(extra)).get(0));
    int length = Math.min(promptTokens, room - outputTokens) - fixed;
    List<Map<String, Object>> bodies = new ArrayList<>();
    for (Counted each : prompts) {
      int left = room - fixed - Math.max(length, each.task());
      int limit = Math.max(2, Math.min(outputTokens, left));
      bodies.add(body(form, text(each, length) + suffix, each.prompt().seed(), limit));
    }
    return server.time(form == Form.TEXT ? ChatServer.COMPLETIONS : ChatServer.CHAT, bodies);
  }

  private List<Counted> prompts(String kind, int set, int tokens) {
    List<Prompt> prompts =
        IntStream.range(0, concurrency)
            .mapToObj(lane -> Prompt.of(kind, set, lane, tokens))
            .toList();
    List<Integer> counts =
        server.count(
            prompts.stream().flatMap(each -> Stream.of(each.bare(), each.allFiller())).toList());
    return IntStream.range(0, concurrency)
        .mapToObj(
            lane -> new Counted(prompts.get(lane), counts.get(2 * lane), counts.get(2 * lane + 1)))
        .toList();
  }

  private static String text(Counted counted, int tokens) {
    Prompt prompt = counted.prompt();
    return prompt.padded(prompt.filler(tokens - counted.task(), counted.filler()));
  }

  /** Builds a request. The seed is the only sampling parameter that it sets. */
  private static Map<String, Object> body(Form form, String text, int seed, int limit) {
    Map<String, Object> body = new HashMap<>(Map.of("max_tokens", limit, "seed", seed));
    if (form == Form.TEXT) {
      body.put("prompt", text + "\n");
    } else {
      body.put("messages", ChatServer.messages(text));
    }
    if (form == Form.TOOLS) {
      body.put("tools", ChatServer.tools("workload"));
    }
    return body;
  }

  private boolean longEnough(Round round) {
    return round.writing() > 0
        && round.written() >= concurrency * Math.min(FEWEST_TIMED, outputTokens / 2);
  }

  /** Returns the rate to report for an answer that is too short to time. */
  private double usualRate(List<Round> rounds) {
    List<Round> timed = rounds.stream().filter(this::longEnough).toList();
    return timed.isEmpty()
        ? server.forcedTokensPerSecond(promptTokens, outputTokens, concurrency)
        : timed.stream().mapToInt(Round::written).sum()
            / timed.stream().mapToDouble(Round::writing).sum();
  }
}
