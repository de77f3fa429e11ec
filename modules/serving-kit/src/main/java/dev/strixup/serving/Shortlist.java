package dev.strixup.serving;

import static java.util.Objects.requireNonNull;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.ModelGuide.Recommended;
import dev.strixup.api.ModelGuide.Speed;
import dev.strixup.api.Node;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** An engine's recommended models, from the {@code recommended.json} in its bundle. */
public final class Shortlist {
  /** The allowance for the default context. The exact figure needs the model's files. */
  public static final long CONTEXT_BYTES = 4 * Space.GIB;

  /** The settings that every engine has, and that people most often add. */
  public static final List<String> NEXT_SETTINGS =
      List.of(
          "context: 65536      # in tokens; by default, up to 131072 as the memory allows",
          "served-name: local  # the name that clients ask for, whichever model serves",
          "hf-token: {file: ~/.cache/huggingface/token}  # for gated and private models");

  /** An engine's rule for memory. */
  public interface Fit {
    /** The fewest nodes that have room for the model, given each node's memory in bytes. */
    OptionalInt fewestNodes(String model, long weightBytes, List<Long> memories);
  }

  private final JsonObject data;

  /** Reads {@code recommended.json} from the owner's package. */
  public Shortlist(Class<?> owner) {
    data = Json.object(Command.resource(owner, "recommended.json")).orElseThrow();
  }

  /**
   * Returns the models that fit, or all models if there are no nodes. It compares with the
   * installed memory, because a fresh node's GPU can use most of that only after the first {@code
   * apply}.
   */
  public List<Recommended> fitting(List<Node> nodes, Fit fit) {
    List<Long> memories = nodes.stream().map(node -> NodeMemory.of(node).installed()).toList();
    List<Recommended> fitting = new ArrayList<>();
    for (JsonObject entry : Json.list(data, "models", JsonObject.class)) {
      String model = requireNonNull(entry.getString("model"));
      long weightBytes = (long) (entry.getDouble("weights-gib") * Space.GIB);
      OptionalInt needed =
          nodes.isEmpty() ? OptionalInt.of(0) : fit.fewestNodes(model, weightBytes, memories);
      if (needed.isPresent()) {
        fitting.add(
            new Recommended(
                model,
                entry.getInt("rank"),
                requireNonNull(entry.getString("purpose")),
                weightBytes,
                entry.getBoolean("tools"),
                entry.getBoolean("starter"),
                needed.getAsInt(),
                Optional.ofNullable(entry.getObject("speed")).map(this::speed)));
      }
    }
    return fitting;
  }

  private Speed speed(JsonObject speed) {
    return new Speed(
        speed.getDouble("tokens-per-second"),
        speed.getBoolean("batched"),
        requireNonNull(data.getObject("sources").getString(speed.getString("source"))));
  }
}
