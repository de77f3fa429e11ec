package dev.strixup.gateway;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;

/** A step on the head. A {@code restart} leaves the gateway running, so that clients can wait. */
abstract class GatewayStep implements Step<GatewaySettings> {
  static StepSpec.Builder<GatewaySettings> step(String name) {
    return StepSpec.of("gateway." + name, GatewaySettings.class).on(Targets.HEAD);
  }

  abstract Finding examine(Inspection<GatewaySettings> inspection);

  /**
   * Returns a repair's finding on a cluster that was last applied by a release without the gateway.
   */
  Finding beforeFirstApply() {
    return Finding.satisfied();
  }

  @Override
  public final Finding inspect(Inspection<GatewaySettings> inspection) {
    return inspection.repairing() && !Services.wereInstalled(inspection.node())
        ? beforeFirstApply()
        : examine(inspection);
  }

  @Override
  public final boolean outlastsRestart() {
    return true;
  }
}
