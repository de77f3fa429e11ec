package dev.strixup.runtime.bundles;

/** A JAR cannot be loaded as a module. The message gives the reason. */
final class Unloadable extends Exception {
  Unloadable(String reason) {
    super(reason);
  }
}
