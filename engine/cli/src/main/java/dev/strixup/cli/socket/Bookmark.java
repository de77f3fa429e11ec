package dev.strixup.cli.socket;

/**
 * How far a command has followed its run.
 *
 * @param lastEvent the number of the last event that was shown
 * @param file the cluster file, as the user named it
 */
public record Bookmark(int lastEvent, String file) {}
