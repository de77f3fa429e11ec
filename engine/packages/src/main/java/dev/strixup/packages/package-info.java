/** What the build generates for the .deb and the .rpm. */
package dev.strixup.packages;
