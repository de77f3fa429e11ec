/**
 * What the toolbox, ray and vllm modules share: containers of the cluster's image, the services
 * that run them, and their port filters. This package is not a bundle. Each of those modules embeds
 * a copy, as it does with the toolkit.
 */
package dev.strixup.containers;
