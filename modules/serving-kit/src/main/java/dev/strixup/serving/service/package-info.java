/**
 * What any serving engine needs of its service: the API and its port, and a supervisor on each node
 * that starts and ends the engine's processes together.
 *
 * <p>The supervisor's Python files are hashed into every running service, so an edit to one
 * restarts every cluster at its next {@code apply}.
 */
package dev.strixup.serving.service;
