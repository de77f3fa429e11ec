package dev.strixup.runtime.cluster;

import dev.strixup.api.Scope;

/** The ids in a plan. A step that runs for one server of a model is {@code module.name@LABEL}. */
public final class StepIds {
  private StepIds() {}

  public static String of(String step, Scope server) {
    return step + "@" + server.label();
  }

  /** For a one-off, whose id must not hold a dot, as a model's name may. */
  public static String ofOneOff(String oneOff, Scope server) {
    return oneOff + "@" + server.number();
  }

  /** The id as the step's bundle has it. */
  public static String plain(String id) {
    int at = id.indexOf('@');
    return at < 0 ? id : id.substring(0, at);
  }

  static boolean isOf(String id, Scope server) {
    return id.contains(".") && id.endsWith("@" + server.label());
  }
}
