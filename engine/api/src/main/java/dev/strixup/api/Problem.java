package dev.strixup.api;

/**
 * A problem, described for the user. The engine adds the node and the step.
 *
 * @param problem one sentence: what was expected and what was found
 * @param evidence the output or values that show it; may be empty
 * @param remedy what to do about it
 */
public record Problem(String problem, String evidence, String remedy) {}
