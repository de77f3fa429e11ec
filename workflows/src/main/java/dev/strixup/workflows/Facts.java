package dev.strixup.workflows;

import java.util.SortedMap;

/** What one step established about one node, signed by the worker that saw it. */
public record Facts(String step, int node, SortedMap<String, String> values, String seal) {}
