package dev.strixup.toolbox;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Scope;
import dev.strixup.api.Setting;
import java.util.Optional;

/** The section {@code toolbox}. */
public record ToolboxSettings(
    @Setting(
            value =
                "The image with Ray and vLLM, with its registry. A tag is resolved once, and that"
                    + " digest is kept until this setting changes, or `upgrade` moves it.",
            byDefault = "docker.io/kyuz0/vllm-therock-gfx1151:latest")
        String image,
    @Setting(value = "What the model runs on.", byDefault = "rocm") Accelerator accelerator,
    @Setting(
            value =
                "The tool that creates your container for working by hand. `auto` uses distrobox if"
                    + " it is installed, else toolbox. The services do not need it. None is made"
                    + " with `models`.",
            byDefault = "auto")
        Tool tool,
    Optional<Scope> scope) {

  /** 255 characters of name, 128 of tag, and a digest. */
  private static final int LONGEST_IMAGE = 456;

  /** What the model runs on. */
  public enum Accelerator {
    ROCM,
    CPU
  }

  /** What makes the user's container. */
  public enum Tool {
    AUTO,
    TOOLBOX,
    DISTROBOX,
    NONE
  }

  public ToolboxSettings {
    if (image.length() > LONGEST_IMAGE) {
      throw new InvalidSetting(
          "image", "the name is longer than any registry allows", "Check what was pasted.");
    }
    if (!image.matches(
        "[A-Za-z0-9][\\w.-]*(:\\d+)?(/[a-z0-9][a-z0-9._-]*)+(:\\w[\\w.-]*)?(@sha256:[0-9a-f]{64})?")) {
      throw new InvalidSetting(
          "image",
          "\"" + image + "\" is not an image name with its registry",
          "Write it like docker.io/kyuz0/vllm-therock-gfx1151:latest.");
    }
  }

  /** The image's name without tag or digest. */
  String repository() {
    return image.replaceFirst("(:[\\w.-]+)?(@.*)?$", "");
  }

  ToolboxSettings at(String digest) {
    return new ToolboxSettings(repository() + "@" + digest, accelerator, tool, scope);
  }

  /** The name to ask the registry for, which takes a tag or a digest but not both. */
  String reference() {
    return image.contains("@") ? repository() + image.substring(image.indexOf('@')) : image;
  }
}
