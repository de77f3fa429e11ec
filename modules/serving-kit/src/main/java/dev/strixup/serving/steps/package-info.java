/**
 * The steps and the subject that every serving engine has. An engine's bundle offers a subclass of
 * each, which adds what only that engine knows.
 */
package dev.strixup.serving.steps;
