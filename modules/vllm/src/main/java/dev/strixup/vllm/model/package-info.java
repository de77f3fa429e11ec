/** Resolves the model to serve, and checks that it is available and fits the nodes. */
package dev.strixup.vllm.model;
