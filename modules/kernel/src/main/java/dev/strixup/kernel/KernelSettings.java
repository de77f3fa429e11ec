package dev.strixup.kernel;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Setting;
import java.util.List;
import java.util.Optional;

/** The {@code kernel} section of a cluster file. */
public record KernelSettings(
    @Setting(
            value =
                "The IOMMU's mode. pt passes devices through. off is reported to be 5 to 12%"
                    + " faster, but loses the NPU and the protection against DMA attacks.",
            byDefault = "pt")
        Iommu iommu,
    @Setting(
            "The GiB of RAM that the GPU may use. The default is each node's RAM minus 4 GiB, or"
                + " less if Linux sees too little RAM.")
        Optional<Integer> gttGib,
    @Setting(
            "Your own kernel arguments, one word each. Each replaces any argument of the same name,"
                + " and is removed when you take it off this list.")
        List<String> arguments) {

  /** The modes of the IOMMU. */
  public enum Iommu {
    PT,
    OFF
  }

  public KernelSettings {
    if (gttGib.filter(size -> size < 1 || size > 4096).isPresent()) {
      throw new InvalidSetting(
          "gtt-gib",
          "The GPU's share of RAM must be from 1 to 4096 GiB, not " + gttGib.get(),
          "Give it in GiB, such as 124, or leave it out.");
    }
    arguments.forEach(OwnArguments::check);
    arguments = arguments.stream().distinct().toList();
  }
}
