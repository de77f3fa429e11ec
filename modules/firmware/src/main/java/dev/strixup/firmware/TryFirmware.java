package dev.strixup.firmware;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import org.osgi.service.component.annotations.Component;

/** Switches the GPU to the firmware on trial, and keeps a copy of the previous firmware. */
@Component(service = Step.class)
public final class TryFirmware implements Step<NoSettings> {
  @Override
  public StepSpec<NoSettings> spec() {
    // A new kernel's initramfs is built during its installation, and must contain the new firmware.
    return StepSpec.of("firmware.trial", NoSettings.class)
        .before("kernel.trial", "network.port")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    return inspection.onTrial() ? FirmwareChange.judge(inspection) : Finding.satisfied();
  }
}
