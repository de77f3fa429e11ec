package dev.strixup.vllm.settings;

import java.util.List;

/** The head's ports on the fabric. */
public final class Ports {
  public static final int ALL_REDUCE = VllmSettings.NAMES.port(1);
  public static final int RENDEZVOUS = VllmSettings.NAMES.port(2);
  public static final List<Integer> ALL =
      List.of(VllmSettings.NAMES.supervisorPort(), ALL_REDUCE, RENDEZVOUS);

  private Ports() {}
}
