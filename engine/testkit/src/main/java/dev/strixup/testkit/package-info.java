/**
 * Tests a step without a machine: describe the nodes in a {@link dev.strixup.testkit.Scenario}, and
 * pass it to {@link dev.strixup.testkit.StepContract}.
 */
package dev.strixup.testkit;
