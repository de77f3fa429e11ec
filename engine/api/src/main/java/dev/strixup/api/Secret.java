package dev.strixup.api;

/** Where a secret is kept on the controller. {@link Inspection#reveal} returns its value. */
public record Secret(Source source, String reference) {
  /** The two forms in a cluster file: {@code {file: PATH}} and {@code {env: NAME}}. */
  public enum Source {
    FILE,
    ENV
  }
}
