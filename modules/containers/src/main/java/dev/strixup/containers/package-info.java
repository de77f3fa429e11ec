/**
 * What the toolbox, ray and vllm modules share: containers of the cluster's image, the services
 * that run them, and their port filters. It is no bundle; like the toolkit, each of them embeds a
 * copy.
 */
package dev.strixup.containers;
