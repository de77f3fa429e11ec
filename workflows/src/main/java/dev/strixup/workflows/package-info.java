/**
 * The workflow, and the values that it exchanges with the CLI and the worker. It interprets a plan
 * and never names a step.
 *
 * <p>Every type here is stored in users' histories. Add fields rather than rename them, and put any
 * change to the order of commands behind {@code Workflow.getVersion}. The replay test enforces both
 * rules.
 */
package dev.strixup.workflows;
