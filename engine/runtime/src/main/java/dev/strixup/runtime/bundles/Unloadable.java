package dev.strixup.runtime.bundles;

/** Why a JAR cannot serve as a module. */
final class Unloadable extends Exception {
  Unloadable(String reason) {
    super(reason);
  }
}
