package dev.strixup.firmware;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Switches the GPU to the proven firmware that a run asks for. This needs no repository. */
@Component(service = Step.class)
public final class ChooseFirmware implements Step<NoSettings> {
  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.version", NoSettings.class).restores().build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    return inspection.onTrial() ? Finding.satisfied() : FirmwareChange.judge(inspection);
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    Removal none = Removal.of(List.of());
    if (depth != Removal.Depth.PURGE) {
      return none;
    }
    return FirmwareChange.underWay(inspection.node()).isPresent()
        ? none.leaving("The installation of GPU firmware, which is still running")
        : GpuFirmware.of(inspection.node()).map(GpuFirmware::removal).orElse(none);
  }
}
