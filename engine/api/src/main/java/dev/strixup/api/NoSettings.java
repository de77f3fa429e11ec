package dev.strixup.api;

/** The settings of a module that has none. */
public record NoSettings() {}
