package dev.strixup.runtime.cluster;

import dev.strixup.api.Scope;

/** The ids in a plan. A step that runs for one server of a model is {@code module.name@LABEL}. */
public final class StepIds {
  private StepIds() {}

  public static String of(String step, Scope server) {
    return step + "@" + server.label();
  }

  /**
   * Returns a one-off's id. It uses the server's number, because this id must not contain a dot and
   * a model's name may.
   */
  public static String ofOneOff(String oneOff, Scope server) {
    return oneOff + "@" + server.number();
  }

  /** Returns the id as the step's bundle declares it, without the server suffix. */
  public static String plain(String id) {
    int at = id.indexOf('@');
    return at < 0 ? id : id.substring(0, at);
  }

  static boolean isOf(String id, Scope server) {
    return id.contains(".") && id.endsWith("@" + server.label());
  }
}
